import { expect, test } from "vitest";
import { controlPlaneNames, etcdctl, nodeNames } from "../support/cluster.ts";
import { leanSettings, Stack, succeeded } from "../support/stack.ts";

export function security(stack) {
  test("a Secret is unreadable in etcd", async () => {
    await stack.kubectl("create", "secret", "generic", "treasure", "--from-literal=word=swordfish");
    const stored = await stack.on("cp-1", `${etcdctl} get /registry/secrets/default/treasure`);
    expect(stored).toContain("k8s:enc:secretbox:v1:g1:");
    expect(stored).not.toContain("swordfish");
  });

  test("a kubelet reads its own pods' Secret, and another node's kubelet cannot", async () => {
    await stack.apply({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "keeper" },
      spec: {
        nodeName: "cp-3",
        containers: [{ name: "keeper", image: "registry.k8s.io/pause:3.10.1" }],
        volumes: [{ name: "treasure", secret: { secretName: "treasure" } }],
      },
    });
    await stack.kubectl("wait", "--for=condition=Ready", "pod/keeper", "--timeout=120s");
    const pki = "/etc/kubernetes/pki";
    const read = `curl --silent --output /dev/null --write-out '%{http_code}' --cacert ${pki}/ca.crt --cert ${pki}/kubelet.crt --key ${pki}/kubelet.key https://127.0.0.1:6444/api/v1/namespaces/default/secrets/treasure`;
    expect(await stack.on("cp-3", read)).toBe("200");
    expect(await stack.on("worker-1", read)).toBe("403");
    await stack.kubectl("delete", "pod", "keeper");
  });

  test("anonymous callers get the health paths and nothing else", async () => {
    const status = (url) =>
      stack.on(
        "worker-1",
        `curl --silent --insecure -o /dev/null -w '%{http_code}' https://${url}`,
      );
    expect(await status("10.77.0.11:6443/readyz")).toBe("200");
    expect(await status("10.77.0.11:6443/version")).toBe("401");
    expect(await status("10.77.0.11:10250/pods")).toBe("401");
  });

  test("profiling is off, and the audit log has the request but not the Secret", async () => {
    const profile = await stack.run(["kubectl", "get", "--raw", "/debug/pprof/"]);
    expect(profile.stderr).toContain("NotFound");
    const log = await stack.on("cp-1", "grep treasure /var/log/kubernetes/audit/audit.log");
    expect(log).toMatch(/"verb":"create".*"username":"kubernetes-admin"/);
    expect(log).not.toContain(Buffer.from("swordfish").toString("base64"));
  });

  test("an empty stack aimed at these hosts refuses, and writes nothing", async () => {
    // The hosts' own jobs write these every few minutes.
    const routine = "-path /var/lib/keelson/renewal/scratch -prune -o ! -name 'pod-network.*'";
    const files = `find /etc /usr/local /opt /var/lib/keelson -ignore_readdir_race ${routine} -type f`;
    const snapshot = () =>
      Promise.all(nodeNames(stack).map((host) => stack.on(host, `${files} -printf '%p %C@\\n'`)));
    const stranger = new Stack("stranger", leanSettings());
    await stranger.init();
    const before = await snapshot();

    const preview = await stranger.pulumi("preview");
    expect(preview.code).not.toBe(0);
    for (const output of [preview.output, await stranger.failingUp()]) {
      for (const host of nodeNames(stack)) {
        expect(output).toContain(`nodes.${host}: the host belongs to another cluster`);
      }
      expect(output).not.toMatch(/^\s+at .*:\d+/m);
    }
    succeeded(await stranger.pulumi("destroy", "--yes", "--skip-preview"));
    expect(await snapshot()).toEqual(before);
  });
}

/** Leaves the stack with a failed step. */
export function secrecy(stack) {
  const server = () => controlPlaneNames(stack)[0];

  test("a step that fails with keys on its input says why", async () => {
    const folder = "/var/lib/keelson/credentials";
    await stack.on(server(), `rm -r ${folder}; touch ${folder}`);
    expect(await stack.failingUp()).toMatch(/stage-credentials.sh.*Not a directory/s);
    await stack.on(server(), `rm ${folder}`);
  });

  test("no private key is in Pulumi's output or in the plain state", async () => {
    const state = succeeded(await stack.run(["pulumi", "stack", "export", "--stack", stack.name]));
    const keys = await stack.on(
      server(),
      "cat /etc/kubernetes/pki/*.key /etc/kubernetes/pki/*/*.key",
    );
    const kubeconfigs = await stack.on(server(), "cat /etc/kubernetes/*.conf");
    const encryption = await stack.on(server(), "cat /etc/kubernetes/apiserver/encryption.yaml");
    const secrets = [
      ...keys.split("\n").filter((line) => line.length === 64),
      ...kubeconfigs.match(/(?<=client-key-data: "?)[^"\s]+/g),
      ...encryption.match(/(?<=secret: "?)[^"\s]+/g),
      ...(stack.settings.ssh.privateKey?.split("\n").filter((line) => line.length > 60) ?? []),
      "PRIVATE KEY-----",
      Buffer.from("-----BEGIN EC PRIVATE KEY--").toString("base64"),
    ];
    expect(secrets.length).toBeGreaterThan(20);
    expect(stack.transcript).toContain("Resources:");
    for (const text of [state, stack.transcript]) {
      expect(secrets.filter((secret) => text.includes(secret)).length).toBe(0);
    }
  });
}
