import { expect, test } from "vitest";
import { startHost, stopHost } from "../../../lab/index.ts";
import {
  eventually,
  expectNodesReady,
  expectOneEtcdCluster,
  expectServiceAnswers,
  isReady,
  nodeNames,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { thorough } from "../support/tags.ts";
import { replaceDeadNode } from "./control-plane-size.ts";

/** Needs the pod `far`. Leaves cp-1 off and marked lost, and cp-4 in its place. */
export function outages(stack) {
  test("after all hosts reboot, the cluster comes back unaided", thorough, async () => {
    await Promise.all(nodeNames(stack).map((host) => stopHost(host)));
    await Promise.all(nodeNames(stack).map((host) => startHost(stack.lab, host)));

    // Objects still say Ready from before, so only new work proves anything.
    await eventually(() => startPods(stack, webPod("reborn")), 300);
    await expectServiceAnswers(stack, { from: "reborn", to: "far" });
    await eventually(() => expectNodesReady(stack));
    await expectOneEtcdCluster(stack);
    await eventually(() => stack.expectNothingToDo());
  });

  test("a member whose disk was emptied rejoins the same cluster", thorough, async () => {
    const cluster = await expectOneEtcdCluster(stack);
    await stack.on("cp-3", "rm -r /var/lib/etcd/member; crictl stop $(crictl ps -q --name etcd)");
    // The kubelet starts it again, and it must not found a cluster of its own.
    await eventually(async () => {
      const log = await stack.on("cp-3", "crictl logs $(crictl ps -a -q -l --name etcd) 2>&1");
      expect(log).toContain("cannot fetch cluster info from peer urls");
    });
    await stack.up();
    expect(await expectOneEtcdCluster(stack)).toBe(cluster);
  });

  test("with cp-1 powered off, the worker stays Ready and a new pod runs", async () => {
    const readySince = async () => {
      const node = await stack.get("node", "worker-1");
      expect(isReady(node)).toBe(true);
      return node.status.conditions.find(({ type }) => type === "Ready").lastTransitionTime;
    };
    await stack.kubectl("config", "set-cluster", stack.name, "--server=https://10.77.0.12:6443");
    const before = await readySince();
    await stopHost("cp-1");

    // Once cp-1 is marked, a worker that depended on it would have been marked too.
    await eventually(async () => expect(isReady(await stack.get("node", "cp-1"))).toBe(false));
    await startPods(stack, webPod("fresh"));
    await expectServiceAnswers(stack, { from: "fresh", to: "far" });
    expect(await readySince()).toBe(before);
  });

  test(
    "a preview says which host it could not check, and up refuses to go blind",
    thorough,
    async () => {
      expect(await stack.preview()).toMatch(/Not checked.*\n.*nodes\.cp-1: .* is unreachable/);
      expect(await stack.failingUp()).toMatch(/Refused; no host was changed.\n.*nodes\.cp-1: /);
    },
  );

  test("one up replaces the dead cp-1 with cp-4", () => replaceDeadNode(stack));
}
