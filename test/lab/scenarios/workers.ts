import { expect, test } from "vitest";
import { startHost, stopHost } from "../../../lab/index.ts";
import {
  controlPlaneNames,
  eventually,
  expectNodesReady,
  isReady,
  labNodes,
  nodeNames,
  restartedBy,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";
import { succeeded } from "../support/stack.ts";
import { expectBlank } from "./destruction.ts";

/** Adds worker-2, and removes it again. */
export function workers(stack) {
  const up = (label) => underLoad(stack, label, "worker-1", () => stack.up());
  const maxPodsOf = async (name) => (await stack.get("node", name)).status.capacity.pods;

  test("a new worker restarts nothing, and does not reboot for an old request", async () => {
    const others = nodeNames(stack);
    Object.assign(stack.settings.nodes, labNodes("worker-2"));
    await stack.bootHosts(["worker-2"]);
    const boot = () => stack.on("worker-2", "cat /proc/sys/kernel/random/boot_id");
    const before = await boot();
    expect(await restartedBy(stack, () => up("adding a worker"), others)).toEqual([]);
    expect(await boot()).toBe(before);
    await expectNodesReady(stack);
  });

  test("a worker that is off blocks no other's changes, and gets its own later", async () => {
    await stopHost("worker-2");
    await eventually(async () => expect(isReady(await stack.get("node", "worker-2"))).toBe(false));
    stack.settings.kubelet.config.maxPods = 77;
    stack.settings.kubeProxy.config.configSyncPeriod = "20m0s";
    const living = nodeNames(stack).filter((name) => name !== "worker-2");
    const restarted = await restartedBy(stack, () => up("a worker is off"), living);
    expect(restarted).toEqual(living.flatMap((name) => [`${name} kube-proxy`, `${name} kubelet`]));
    expect(await maxPodsOf("worker-2")).toBe("110");
    expect(await stack.preview()).toMatch(/wait for a later pulumi up:\n.*nodes\.worker-2/);

    await startHost(stack.lab, "worker-2");
    await up("the worker is back");
    await eventually(async () => expect(await maxPodsOf("worker-2")).toBe("77"));
  });

  test("a worker that leaves is drained, deleted and cleaned", async () => {
    await startPods(stack, webPod("guest", "worker-2"));
    delete stack.settings.nodes["worker-2"];
    expect(await stack.refusalOf({})).toContain("pods without a controller (default/guest)");
    stack.settings.confirmNodeRemoval = ["worker-2"];
    await up("removing a worker");
    delete stack.settings.confirmNodeRemoval;
    await expectNodesReady(stack);
    await expectBlank(stack, "worker-2");
    expect((await stack.get("pods")).items).toEqual([]);
  });
}

export function destroyPastTheDead(stack) {
  test("destroy gets past a dead host that is marked lost", async () => {
    await stopHost("worker-1");
    stack.settings.nodes["worker-1"].lost = true;
    // Its Node stays Ready for nearly a minute.
    stack.settings.confirmNodeRemoval = ["worker-1"];
    await stack.up();
    await expectNodesReady(stack);
    succeeded(await stack.pulumi("destroy", "--yes", "--skip-preview"));
    for (const host of controlPlaneNames(stack)) await expectBlank(stack, host);
  });
}
