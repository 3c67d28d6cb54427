import { describe, expect, test } from "vitest";
import { bootstrap, prepareBootstrap } from "./scenarios/bootstrap.ts";
import { bringYourOwnNetwork, prepareBringYourOwnNetwork } from "./scenarios/network-modes.ts";
import { ownAddons, prepareOwnAddons } from "./scenarios/own-addons.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack, succeeded } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("own-network", leanSettings("cp-1"));

describe("a cluster that brings its own network", thorough, () => {
  shareCluster(stack, [prepareOwnAddons, prepareBringYourOwnNetwork, prepareBootstrap]);

  describe("no pod network, no kube-proxy, an external cloud", () => bringYourOwnNetwork(stack));
  describe("a CNI and a cloud controller as add-ons", () => ownAddons(stack));
  bootstrap(stack);

  test("destroy gets past a CNI that cannot release its pods", async () => {
    await stack.on("cp-1", "printf '#!/bin/sh\\nexit 1\\n' >/opt/cni/bin/bridge");
    succeeded(await stack.pulumi("destroy", "--yes", "--skip-preview"));
    expect(await stack.on("cp-1", "ls /etc/cni/net.d")).toBe("10-lab.conflist");
    expect(await stack.on("cp-1", "ls /var/lib; pgrep -l 'coredns|pause' || true")).not.toMatch(
      /keelson|coredns|pause/,
    );
  });
});
