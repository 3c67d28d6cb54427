import { expect, test } from "vitest";
import { keelson } from "../support/keelson.ts";

const system = "--namespace=kube-system";

/** Needs a healthy cluster with CoreDNS and kube-proxy and nothing pending, and leaves it so. */
export function objectDrift(stack) {
  test("deleted and edited API objects fail status, show in the preview, and up repairs them", async () => {
    const { data } = await stack.get("configmap", "kube-proxy", system);
    const [file] = Object.keys(data);
    const edit = JSON.stringify({ data: { [file]: `${data[file]}\n# edited\n` } });
    await stack.kubectl("patch", "configmap", "kube-proxy", system, "--patch", edit);
    await stack.kubectl("delete", "deployment", "coredns", system);
    await stack.kubectl("label", "daemonset", "kube-proxy", system, "team=network");
    const texts = [
      "Deployment kube-system/coredns was deleted",
      "ConfigMap kube-system/kube-proxy was edited",
    ];

    const status = await keelson(stack, "status", "--no-preview");
    expect(status.code, status.output).toBe(2);
    for (const text of texts) expect(status.stdout).toContain(text);

    // Without this binding, no admin's kubeconfig works.
    await stack.kubectl("delete", "clusterrolebinding", "keelson:cluster-admins");
    const preview = await stack.preview();
    for (const text of texts) expect(preview).toContain(text);
    expect(preview).toContain("ClusterRoleBinding keelson:cluster-admins was deleted");
    expect(preview).not.toContain("DaemonSet kube-system/kube-proxy");

    await stack.up();
    const dns = await stack.get("deployment", "coredns", system);
    expect(dns.status.availableReplicas).toBe(dns.spec.replicas);
    expect((await stack.get("configmap", "kube-proxy", system)).data).toEqual(data);
    await stack.expectNothingToDo();
    await stack.kubectl("label", "daemonset", "kube-proxy", system, "team-");
  });
}
