import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { privateKeyFile } from "../../../lab/paths.ts";
import {
  cordonedNodes,
  eventually,
  expectNodesReady,
  expectServiceAnswers,
  inPod,
  restartedBy,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { leanSettings, Stack, succeeded } from "../support/stack.ts";
import { thorough } from "../support/tags.ts";
import { expectVersions } from "../support/versions.ts";
import { secrecy } from "./security.ts";

/** A new stack on hosts that another was destroyed from. */
export function smallCluster() {
  const { nodes, kubeProxy, ...rest } = leanSettings();
  const stack = new Stack("small", {
    ...rest,
    kubernetesVersion: "1.32.3",
    ssh: { user: "root" },
    nodes: { "cp-1": nodes["cp-1"] },
    kubeProxy: { ...kubeProxy, mode: "nftables" },
    featureGates: { ImageVolume: true },
    scheduler: { extraVolumes: [{ name: "mine", hostPath: "/srv/my files", mountPath: "/mine" }] },
  });

  test("one node runs pods itself: 1.32, nftables, root without sudo, systemd-resolved", async () => {
    await stack.init();
    stack.settings.ssh.privateKey = readFileSync(privateKeyFile, "utf8");
    await stack.on("cp-1", "mv /usr/bin/sudo /usr/bin/sudo.away");
    await stack.on(
      "cp-1",
      "mkdir -p /run/systemd/resolve; cp /etc/resolv.conf /run/systemd/resolve; echo nameserver 127.0.0.53 >/etc/resolv.conf",
    );
    await stack.up();

    await expectNodesReady(stack);
    await startPods(stack, webPod("alone"));
    await expectServiceAnswers(stack, { from: "alone", to: "alone" });
    expect(await inPod(stack, "alone", "nslookup -type=a mirror.lab.test.")).toMatch(
      /10\.77\.0\.1$/,
    );
    expect(await stack.on("cp-1", "nft list tables")).toContain("kube-proxy");
  });

  test("feature gates and extra volumes reach the pods", async () => {
    expect(await stack.kubectl("get", "--raw", "/metrics")).toMatch(
      /^kubernetes_feature_enabled\{name="ImageVolume".* 1$/m,
    );
    const seen = 'touch "/srv/my files/note"; ls /proc/$(pgrep kube-scheduler)/root/mine';
    expect(await stack.on("cp-1", seen)).toBe("note");
  });

  test("new certificates are served, and root's kubeconfig follows", thorough, async () => {
    const rootsCertificate = async () => {
      const config = parse(await stack.on("cp-1", "cat /root/.kube/config"));
      return new X509Certificate(
        Buffer.from(config.users[0].user["client-certificate-data"], "base64"),
      );
    };
    const before = await rootsCertificate();
    stack.settings.pki = { leafValidity: "200d" };
    stack.settings.api = { extraSans: ["api.example.test"] };
    const restarted = await restartedBy(stack, () => stack.up());
    const readers = [
      "etcd",
      "kube-apiserver",
      "kube-controller-manager",
      "kube-scheduler",
      "kubelet",
    ];
    expect(restarted).toEqual(readers.map((name) => `cp-1 ${name}`));

    const after = await rootsCertificate();
    expect(after.validToDate.getTime()).toBeLessThan(before.validToDate.getTime());
    const asRoot = "kubectl --tls-server-name api.example.test get nodes --output name";
    expect(await stack.on("cp-1", asRoot)).toBe("node/cp-1");
  });

  test("a worker joins with its own kubelet settings, and nothing else restarts", async () => {
    const kubelet = { config: { maxPods: 42 }, extraArgs: { "provider-id": 'a "b" $c %d \\e' } };
    stack.settings.nodes["worker-1"] = { ...nodes["worker-1"], kubelet };
    stack.settings.dns = { ...stack.settings.dns, replicas: 1 };
    expect(await restartedBy(stack, () => stack.up(), ["cp-1"])).toEqual([]);

    const { spec, status } = await stack.get("node", "worker-1");
    expect([status.capacity.pods, spec.providerID]).toEqual([
      "42",
      kubelet.extraArgs["provider-id"],
    ]);
    await startPods(stack, webPod("visitor"));
    expect((await stack.get("pod", "visitor")).spec.nodeName).toBe("worker-1");
    await expectServiceAnswers(stack, { from: "visitor", to: "alone" });
  });

  test("a deleted Node and a deleted add-on come back", thorough, async () => {
    await stack.kubectl("delete", "node", "worker-1");
    await stack.kubectl("delete", "configmap", "kube-dns", "-n", "kube-system");
    succeeded(await stack.pulumi("up", "--yes", "--refresh"));
    await eventually(() => expectNodesReady(stack));
    expect(await stack.kubectl("get", "configmaps", "-n", "kube-system")).toContain("kube-dns");
  });

  test("1.33 drains the worker, and its kubelets restart no static pod", async () => {
    await stack.kubectl(
      "create",
      "deployment",
      "sleeper",
      "--image=docker.io/library/busybox:1.37.0",
      "--",
      "sh",
      "-c",
      "trap exit TERM; sleep 9999 & wait",
    );
    await stack.kubectl("rollout", "status", "deployment/sleeper", "--timeout=120s");
    const sleepers = () => stack.kubectl("get", "pods", "-l", "app=sleeper", "--output=name");
    const before = await sleepers();
    stack.settings.kubernetesVersion = "1.33.4";
    await stack.stockMirror();
    const restarted = await restartedBy(stack, () => stack.up());

    await expectVersions(stack);
    expect(restarted.filter((name) => /etcd|balancer|containerd/.test(name))).toEqual([]);
    expect(await sleepers()).not.toContain(before);
    expect(await cordonedNodes(stack)).toEqual([]);
    expect(await stack.on("cp-1", "ls /var/backups/keelson/snapshots")).toContain("1.33.4.db");
  });

  secrecy(stack);
}
