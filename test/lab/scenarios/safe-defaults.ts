import { expect, test } from "vitest";
import { eventually, expectNodesReady, inPod, startPods, webPod } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

/** Needs cp-1 and worker-1, with no reservations or requests in the stack file. */
export function safeDefaults(stack) {
  test("a worker with a local volume and a bare pod does not leave unconfirmed", async () => {
    const storage = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
    const here = { key: "kubernetes.io/hostname", operator: "In", values: ["worker-1"] };
    await stack.apply(
      {
        ...{ apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "precious" } },
        spec: {
          ...{ ...storage, capacity: { storage: "1Mi" }, local: { path: "/srv" } },
          nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [here] }] } },
        },
      },
      {
        ...{ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" } },
        spec: { ...storage, volumeName: "precious", resources: { requests: { storage: "1Mi" } } },
      },
    );
    await startPods(stack, webPod("bare", "worker-1"));
    await eventually(async () => {
      expect((await stack.get("pv", "precious")).status.phase).toBe("Bound");
    });

    const nodes = { ...stack.settings.nodes };
    delete nodes["worker-1"];
    const refusal = await stack.refusalOf({ nodes });
    expect(refusal).toContain("bound local volumes (precious of default/data)");
    expect(refusal).toMatch(/pods without a controller \(.*default\/bare/);
    expect(refusal).toContain('set confirmNodeRemoval: ["worker-1"]');

    const { settings } = stack;
    stack.settings = { ...settings, nodes, confirmNodeRemoval: ["worker-1"] };
    const confirmed = await stack.pulumi("preview");
    stack.settings = settings;
    succeeded(confirmed);
    await stack.kubectl("delete", "pvc/data", "pv/precious", "pod/bare", "service/bare");
  });

  test("each host keeps CPU, memory and process IDs from its pods", async () => {
    const answer = await stack.kubectl("get", "--raw", "/api/v1/nodes/worker-1/proxy/configz");
    const { kubeReserved, podPidsLimit } = JSON.parse(answer).kubeletconfig;
    const { capacity, allocatable } = (await stack.get("node", "worker-1")).status;
    expect(capacity.cpu * 1000 - parseInt(allocatable.cpu)).toBe(parseInt(kubeReserved.cpu));
    expect(parseInt(kubeReserved.memory)).toBeGreaterThanOrEqual(224);
    expect(Number(kubeReserved.pid)).toBeGreaterThanOrEqual(2000);
    const limit = (file) =>
      stack.on("worker-1", `find /sys/fs/cgroup -path '*/${file}' -exec cat {} +`);
    expect(await limit("kubepods.slice/pids.max")).toMatch(/^\d+$/);
    expect(await limit("kubepods-*-pod*.slice/pids.max")).toContain(String(podPidsLimit));

    for (const name of ["etcd", "kube-apiserver"]) {
      const { spec } = await stack.get("pod", `${name}-cp-1`, "--namespace=kube-system");
      expect(spec.containers[0].resources.requests.memory).toMatch(/^\d+[MG]i$/);
    }
  });

  test("a pod's token outlasts the hour", async () => {
    await startPods(stack, webPod("reader", "worker-1"));
    const token = await inPod(stack, "reader", "cat /var/run/secrets/kubernetes.io/*/token");
    const { iat, exp } = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString());
    expect(exp - iat).toBe(365 * 24 * 3600);
    await stack.kubectl("delete", "pod/reader", "service/reader");
  });

  test("by default destroy is refused, and deletes nothing without a preview either", async () => {
    const resources = async () =>
      JSON.parse(succeeded(await stack.pulumi("stack", "export"))).deployment.resources.length;
    delete stack.settings.deletionProtection;
    try {
      await stack.up();
      const before = await resources();
      const { code, output } = await stack.pulumi("destroy", "--yes", "--skip-preview");
      expect(code, output).not.toBe(0);
      expect(output).toContain("Set deletionProtection to false");
      expect(await resources()).toBe(before);
      await expectNodesReady(stack);
    } finally {
      stack.settings.deletionProtection = false;
      await stack.up();
    }
  });
}
