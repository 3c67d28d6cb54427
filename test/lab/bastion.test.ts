import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addHost, spawnInLab, startHost, stopHost } from "../../lab/index.ts";
import { pinnedBastion } from "./scenarios/access.ts";
import { expectBlank } from "./scenarios/destruction.ts";
import {
  eventually,
  expectNodesReady,
  expectServiceAnswers,
  labNodes,
  restartedBy,
  startPods,
  webPod,
} from "./support/cluster.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack, succeeded } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const [operator, gate, sshPort] = ["10.77.0.1", "10.77.0.5", 2222];
const passphrase = "correct horse battery";
const configMap = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "passing" } };

const stack = new Stack("bastion", { ...leanSettings(), nodes: labNodes("cp-1", "worker-1") });
stack.hostKinds = { "worker-1": "debian-12" };
// Only the stack file's key may work.
stack.environment = { SSH_AUTH_SOCK: undefined };

/** The lab keeps port 22 for itself. Keelson's port and the API's are closed to this machine. */
async function hideNodes() {
  const keyFile = join(stack.folder, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", keyFile]);
  const publicKey = readFileSync(`${keyFile}.pub`, "utf8");
  await addHost(stack.lab, "gate", gate);
  await stack.on(
    "gate",
    "useradd --create-home --shell /bin/false --password '*' jump; mkdir ~jump/.ssh; cat >~jump/.ssh/authorized_keys",
    publicKey,
  );
  for (const node of Object.keys(stack.settings.nodes)) {
    await stack.on(
      node,
      `cat >~admin/.ssh/authorized_keys
      printf 'Port 22\\nPort ${sshPort}\\n' >/etc/ssh/sshd_config.d/ports.conf; systemctl restart ssh`,
      publicKey,
    );
  }
  for (const port of [sshPort, 6443]) {
    const rule = ["iif", "lo", "ipproto", "tcp", "dport", `${port}`, "to", "10.77.0.0/24"];
    succeeded(await stack.run(["ip", "rule", "add", ...rule, "prohibit"]));
  }
  const hostKey = await stack.on("gate", "cat /etc/ssh/ssh_host_ed25519_key.pub");
  stack.settings.ssh = {
    user: "admin",
    port: sshPort,
    privateKey: readFileSync(keyFile, "utf8"),
    privateKeyPassword: passphrase,
    bastion: { host: gate, user: "jump", hostKey },
  };
  stack.settings.addons = { passing: { objects: [configMap] } };
}

const keelson = (...words) => [
  "keelson",
  ...words,
  "--stack",
  stack.name,
  "--config-file",
  stack.file,
];

async function withTunnel(action) {
  const tunnel = spawnInLab(stack.lab, keelson("tunnel"), { env: stack.environment });
  const exit = once(tunnel, "exit");
  tunnel.stderr.pipe(process.stderr);
  try {
    const [url] = await Promise.race([once(tunnel.stdout, "data"), exit]);
    expect(readFileSync(stack.kubeconfig, "utf8")).toContain(`server: ${String(url).trim()}\n`);
    return await action();
  } finally {
    process.kill(-tunnel.pid, "SIGTERM");
    await exit;
  }
}

describe("Debian 12 and 13 behind a bastion, on another port, with a passphrase", thorough, () => {
  shareCluster(stack, [hideNodes]);

  test("make a cluster that kubectl reaches through keelson tunnel alone", async () => {
    expect((await stack.run(["kubectl", "get", "nodes"])).code).not.toBe(0);
    const peers = await stack.on("cp-1", "journalctl -u ssh | grep 'Accepted publickey for admin'");
    expect(peers).toContain(`from ${gate} `);
    expect(peers).not.toContain(`from ${operator} `);
    await withTunnel(async () => {
      await expectNodesReady(stack);
      const { status } = await stack.get("node", "worker-1");
      expect(status.nodeInfo.osImage).toContain("12 (bookworm)");
      await startPods(stack, webPod("on-13", "cp-1"), webPod("on-12", "worker-1"));
      await expectServiceAnswers(stack, { from: "on-12", to: "on-13" });
      await expectServiceAnswers(stack, { from: "on-13", to: "on-12" });
      await stack.expectNothingToDo();
    });
    expect(stack.transcript).not.toContain(passphrase);
  });

  test("lose an object after the program has ended, and restart nothing", async () => {
    stack.settings.addons = {};
    expect(await restartedBy(stack, () => stack.up())).toEqual([]);
    expect(await stack.on("cp-1", "kubectl get configmaps --output name")).not.toContain("passing");
    succeeded(await stack.pulumi("preview", "--refresh", "--run-program", "--expect-no-changes"));
    await eventually(async () => {
      expect(succeeded(await stack.run(["ss", "-ltnp"]))).not.toContain("127.0.0.1:2");
    }, 10);
  });

  test("give a snapshot", async () => {
    const file = join(stack.folder, "snapshot.db");
    succeeded(await stack.run(keelson("backup", "--output", file)));
    expect(readFileSync(file).includes("/registry/minions/worker-1")).toBe(true);
  });

  pinnedBastion(stack);

  test("are previewed, but not changed, while the bastion is off", async () => {
    await stopHost("gate");
    const blame = `the bastion ${gate}:22 is unreachable`;
    expect(await stack.preview()).toContain(blame);
    const said = await stack.failingUp();
    expect(said).toContain(blame);
    expect(said).not.toContain("PromiseRejection");
    await startHost(stack.lab, "gate");
  });

  test("are left blank by destroy", async () => {
    succeeded(await stack.pulumi("destroy", "--yes", "--skip-preview"));
    for (const node of ["cp-1", "worker-1"]) await expectBlank(stack, node);
  });
});
