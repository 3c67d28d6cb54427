import { expect, test } from "vitest";
import { cordonedNodes, eventually, isReady, webPod } from "../support/cluster.ts";

const host = "worker-1";

/** Needs worker-1. */
export function resourcePolicy(stack) {
  const policy = async () =>
    JSON.parse(await stack.on(host, "cat /var/lib/kubelet/cpu_manager_state")).policyName;

  async function readyPod() {
    let pod;
    await eventually(async () => {
      const { items } = await stack.get("pods", "--selector=app=drained");
      pod = items.find((each) => isReady(each) && !each.metadata.deletionTimestamp);
      expect(pod).toBeDefined();
    });
    return pod.metadata.uid;
  }

  test("the CPU manager's policy changes with a drain, and goes back if the kubelet fails", async () => {
    const { metadata, spec } = webPod("drained", undefined);
    const template = {
      metadata,
      spec: { ...spec, nodeSelector: { "kubernetes.io/hostname": host } },
    };
    const selector = { matchLabels: metadata.labels };
    await stack.apply({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector, template },
    });
    const before = await readyPod();
    const node = stack.settings.nodes[host];
    const pin = (reservedSystemCPUs) => {
      const kubelet = { config: { cpuManagerPolicy: "static", reservedSystemCPUs } };
      stack.settings.nodes[host] = { ...node, kubelet };
    };

    pin("0");
    await stack.up();
    expect(await policy()).toBe("static");
    expect(await readyPod()).not.toBe(before);

    // No host has this CPU.
    pin("4000");
    expect(await stack.failingUp()).toContain("Its last good files are back, and it is running");
    expect([await policy(), await cordonedNodes(stack)]).toEqual(["static", []]);

    stack.settings.nodes[host] = node;
    await stack.up();
    expect([await policy(), await cordonedNodes(stack)]).toEqual(["none", []]);
    await stack.kubectl("delete", "deployment", "drained");
  });

  test("another folder for containerd is refused in the preview", async () => {
    expect(
      await stack.refusalOf({ containerd: { config: { root: "/data/containerd" } } }),
    ).toContain("cannot change from /var/lib/containerd to /data/containerd");
  });
}
