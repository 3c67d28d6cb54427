import { rmSync } from "node:fs";
import { onTestFinished, vi } from "vitest";
import { startSshServer } from "../../contract/ssh-server.ts";
import { FakeHost } from "../../fixtures/hosts/fake-host.ts";

/**
 * A stack whose hosts are folders behind loopback SSH servers. The stand-in for `sudo` picks
 * the folder by the claim, and moves the script's system paths into it.
 */
export async function fakeCluster(...names: string[]) {
  const servers = await Promise.all(names.map(() => startSshServer()));
  const operator = new FakeHost();
  const hosts = Object.fromEntries(names.map((name) => [name, installedHost(name)]));
  for (const [name, { root }] of Object.entries(hosts)) operator.write(`roots/${name}`, root);
  operator.fake(
    "sudo",
    `shift; export ROOT=$(cat ${operator.root}/roots/\${3#*/})
    export KEELSON=$ROOT/keelson BACKUPS=$ROOT/backups PATH=$ROOT/commands:$PATH
    sed -E "s#/(etc|opt|run|usr/local|var)/#$ROOT&#g" | "$@"`,
  );
  operator.fake(
    "pulumi",
    `cd ${operator.root}; echo "$*" >>calls
    if [ "$1 $2" = "config --non-interactive" ]; then cat listing; else cat $1.json; fi
    [ ! -e $1.fails ]`,
  );
  vi.stubEnv("PATH", `${operator.path("commands")}:/usr/bin:/bin`);
  vi.stubEnv("SSH_AUTH_SOCK", undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    for (const server of servers) server.stop();
    for (const { root } of [operator, ...Object.values(hosts)]) rmSync(root, { recursive: true });
  });

  const loginTo = ({ host, port, privateKey, hostKey }) => ({ host, port, privateKey, hostKey });
  const entry = (name: string, index: number) => ({
    address: `192.0.2.${11 + index}`,
    role: name.startsWith("cp-") ? "control-plane" : "worker",
    ssh: loginTo(servers[index].connection),
  });
  const nodes = Object.fromEntries(names.map((name, index) => [name, entry(name, index)]));

  /** `raw` is added as Pulumi would print it. */
  function configure(more: object = {}, raw: object = {}) {
    const settings = { kubernetesVersion: "1.34.3", ssh: { user: "admin" }, nodes, ...more };
    const entries = Object.entries(settings).map(([key, value]) => [
      `keelson:${key}`,
      { value: typeof value === "string" ? value : JSON.stringify(value) },
    ]);
    operator.write("config.json", JSON.stringify({ ...Object.fromEntries(entries), ...raw }));
  }

  function remember(stashes: Record<string, string> = {}, outputs: object = {}) {
    const resources = Object.entries({ identity: "ours", ...stashes }).map(([name, text]) => ({
      urn: `urn:pulumi:prod::keelson::keelson:index:Hosts$pulumi:index:Stash::cluster/${name}`,
      type: "pulumi:index:Stash",
      outputs: { input: text, output: text },
    }));
    const stack = { urn: "urn:pulumi:prod", type: "pulumi:pulumi:Stack", outputs };
    operator.write(
      "stack.json",
      JSON.stringify({ deployment: { resources: [stack, ...resources] } }),
    );
  }

  configure();
  remember();
  return { operator, hosts, servers, nodes, configure, remember };
}

function installedHost(name: string): FakeHost {
  const host = new FakeHost();
  host.copyScripts(...(name.startsWith("cp-") ? ["etcd"] : []));
  host.write("keelson/claim", `ours/${name}\n`);
  host.write("etc/os-release", "ID=debian\n");
  host.fake("ss", "");
  host.fake("ip", "");
  host.fake("journalctl", "exit 1");
  return host;
}
