import { describe, test } from "vitest";
import { floatingAddress, prepareFloatingAddress } from "./scenarios/floating-address.ts";
import { directRoutes, prepareDirectRoutes } from "./scenarios/network-modes.ts";
import { prepareUpkeep, upkeep } from "./scenarios/upkeep.ts";
import {
  expectNodesReady,
  expectOneEtcdCluster,
  expectServiceAnswers,
  startPods,
  webPod,
} from "./support/cluster.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const nodes = [1, 2, 3, 4, 5].map((n) => [
  `cp-${n}`,
  { address: `10.77.0.1${n}`, role: "control-plane" },
]);
const stack = new Stack("five", {
  ...leanSettings(),
  kubernetesVersion: "1.33.4",
  nodes: Object.fromEntries(nodes),
});

describe("a large control plane", thorough, () => {
  shareCluster(stack, [prepareDirectRoutes, prepareUpkeep, prepareFloatingAddress]);

  test("five control-plane nodes on 1.33 form one cluster, and run pods", async () => {
    await expectNodesReady(stack);
    await expectOneEtcdCluster(stack);
    await startPods(stack, webPod("scheduled"), webPod("placed", "cp-5"));
    await expectServiceAnswers(stack, { from: "placed", to: "scheduled" });
  });

  describe("direct routes", () => directRoutes(stack));
  describe("upkeep", () => upkeep(stack));
  describe("floating address", () => floatingAddress(stack));
});
