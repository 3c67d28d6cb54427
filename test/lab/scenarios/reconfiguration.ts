import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { controlPlaneNames, nodeNames, restartedBy } from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";

export function reconfiguration(stack) {
  const onEach = (name) => controlPlaneNames(stack).map((host) => `${host} ${name}`);
  const restartsOf = (label, run = () => stack.up()) =>
    restartedBy(stack, () => underLoad(stack, label, "worker-1", run));

  test("new names and a new endpoint restart only the API servers", async () => {
    const serviceUid = async () =>
      (await stack.get("service", "kube-dns", "-n", "kube-system")).metadata.uid;
    const before = await serviceUid();
    stack.settings.api = { endpoint: "10.77.0.12", extraSans: ["api.example.test", "192.0.2.50"] };
    expect(await restartsOf("new SANs and endpoint")).toEqual(onEach("kube-apiserver"));

    expect(readFileSync(stack.kubeconfig, "utf8")).toContain("https://10.77.0.12:6443");
    expect(await serviceUid()).toBe(before);
    for (const host of controlPlaneNames(stack)) {
      const server = `--server=https://${stack.settings.nodes[host].address}:6443`;
      for (const name of stack.settings.api.extraSans) {
        const options = [server, `--tls-server-name=${name}`];
        expect(await stack.kubectl(...options, "get", "--raw=/readyz")).toBe("ok");
      }
    }
    stack.settings.api.extraSans = ["192.0.2.50", "api.example.test", "192.0.2.50"];
    await stack.expectNothingToDo();
  });

  test("a new SSH key restarts nothing", async () => {
    const file = join(stack.folder, "new-key");
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
    for (const host of nodeNames(stack)) {
      await stack.on(host, "cat >~admin/.ssh/authorized_keys", readFileSync(`${file}.pub`, "utf8"));
    }
    stack.settings.ssh.privateKey = readFileSync(file, "utf8");
    expect(await restartsOf("a new SSH key")).toEqual([]);
  });

  test("a bad kubelet setting stops at the first node, which goes back", async () => {
    stack.settings.kubelet.config.tlsCipherSuites = ["TLS_NO_SUCH_CIPHER"];
    let output;
    const fail = async () => (output = await stack.failingUp());
    expect(await restartsOf("a bad kubelet setting", fail)).toEqual(["cp-1 kubelet"]);
    delete stack.settings.kubelet.config.tlsCipherSuites;
    expect(output).toMatch(/kubelet on cp-1 did not become healthy.*TLS_NO_SUCH_CIPHER/s);
    expect(output).toContain("Its last good files are back, and it is running with them.");
    await stack.expectNothingToDo();
  });

  test("a missing image stops nothing, and a revert undoes what went before", async () => {
    const flags = (host) => stack.on(host, "pgrep --list-full kube-scheduler");
    stack.settings.scheduler = { extraArgs: { v: 3 } };
    stack.settings.images = { overrides: { haproxy: "docker.io/library/haproxy:absent" } };
    let output;
    const fail = async () => (output = await stack.failingUp());
    expect(await restartsOf("a missing image", fail)).toEqual(onEach("kube-scheduler"));
    expect(output).toContain("Could not pull docker.io/library/haproxy:absent");
    expect(output).toContain("balancer on cp-1 was left as it was");
    expect(await flags("cp-3")).toContain("--v=3");

    delete stack.settings.scheduler;
    delete stack.settings.images;
    expect(await restartsOf("a revert")).toEqual(onEach("kube-scheduler"));
    expect(await flags("cp-3")).not.toContain("--v=3");
    await stack.expectNothingToDo();
  });
}
