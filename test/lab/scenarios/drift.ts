import { expect, test } from "vitest";
import { controlPlaneNames, expectNodesReady, restartedBy } from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";

const manifests = "/etc/kubernetes/manifests";

export function drift(stack) {
  test("drift shows in the preview by name, and up repairs just that", async () => {
    await stack.on(
      "cp-1",
      `sed -i s/profiling=false/profiling=true/ ${manifests}/kube-scheduler.yaml`,
    );
    await stack.on("cp-2", `rm ${manifests}/kube-scheduler.yaml`);
    await stack.on("cp-3", `cp ${manifests}/kube-apiserver.yaml{,.bak}`);
    await stack.on("cp-3", "rm /usr/local/bin/kubelet; cp /bin/false /usr/local/bin/kubelet");
    await stack.on("worker-2", "systemctl stop kubelet");
    const preview = await stack.preview();
    expect(preview).toContain("kube-scheduler.yaml was edited on the host");
    expect(preview).toContain("kube-scheduler.yaml was deleted from the host");
    expect(preview).toContain("kube-apiserver.yaml.bak is a second manifest");
    expect(preview).toContain("kubelet was edited on the host");
    expect(preview).toContain("kubelet is not healthy");

    const up = () => underLoad(stack, "drift repair", "worker-1", () => stack.up());
    expect(await restartedBy(stack, up)).toEqual([
      "cp-1 kube-scheduler",
      "cp-2 kube-scheduler",
      "cp-3 kube-apiserver",
      "cp-3 kubelet",
      "worker-2 kubelet",
    ]);
    expect(await stack.on("cp-3", "ls /var/backups/keelson/manifests-*")).toBe(
      "kube-apiserver.yaml.bak",
    );
    await stack.expectNothingToDo();
  });

  test("repair works when drift has taken the API down", async () => {
    const stop = `rm ${manifests}/kube-apiserver.yaml; while pgrep kube-apiserver; do sleep 0.5; done`;
    await Promise.all(controlPlaneNames(stack).map((host) => stack.on(host, stop)));
    expect(await stack.preview()).toContain("kube-apiserver.yaml was deleted from the host");
    await stack.up();
    await expectNodesReady(stack);
    await stack.expectNothingToDo();
  });
}
