import { renderUnit } from "../../../components/engine/unit/file-set.ts";
import { renderRuntime } from "../../fixtures/engine.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";
import { claim, type FakeHost } from "./fake-host.ts";

/** Each service's state is in the files `services/NAME.{installed,enabled,active}`. */
const systemctl = `[ "$1" != --quiet ] || { shift; exec >/dev/null; }
state=$ROOT/services/\${2%.service}
case $* in
  "cat "*) [ -e "$state.installed" ] ;;
  "is-enabled "*) [ -e "$state.enabled" ] && echo enabled ;;
  "is-active "*) [ -e "$state.active" ] && echo active ;;
  "disable --now containerd") rm -f "$ROOT"/services/containerd.enabled "$ROOT"/services/containerd.active ;;
  "enable "*) : >"$state.enabled" ;;
  "disable "*) rm -f "$state.enabled" ;;
  "start "* | "restart "*) : >"$state.active" ;;
  "stop "*) rm -f "$state.active" ;;
esac`;

const programs = {
  containerd: ["containerd", "containerd-shim-runc-v2", "ctr"],
  runc: ["runc"],
  crictl: ["crictl"],
  cni: ["bridge", "host-local", "loopback", "portmap"],
};

/** A host on which the real runtime Unit can run. No command of it reaches this machine's system. */
export function equip(host: FakeHost): void {
  host.copyScripts("node", "network", "backup");
  host.write("keelson/rollout.env");
  host.write(
    "keelson/node.env",
    "NODE_NAME=node-1\nPOD_CIDR=10.244.0.0/16\nSERVICE_CIDR=10.96.0.0/12\nPOD_NETWORK=builtin\n",
  );
  host.write("services/none");
  const savers = ["iptables", "ip6tables"].flatMap((tool) => [`${tool}-nft`, `${tool}-legacy`]);
  for (const command of [...savers.map((tool) => `${tool}-save`), "firewall-cmd"]) {
    host.fake(command, "exit 1");
  }
  for (const command of "apt-get dnf cloud-init crictl ctr findmnt runc".split(" ")) {
    host.fake(command, "");
  }
  host.fake("systemctl", systemctl);
  host.fake("timeout", 'shift; exec "$@"');
}

/** The bundle of a worker's runtime Unit, with its paths below the host's root. */
export function runtimeBundle(host: FakeHost, stack: object): string {
  const spec = specOf(stack);
  const unit = renderRuntime(spec, nodeOf(spec, "worker-1"));
  for (const [name, files] of Object.entries(programs)) {
    const url = unit.settings[`${name.toUpperCase()}_URL`];
    const arch = process.arch === "x64" ? "amd64" : "arm64";
    host.write(`keelson/downloads/${name}/.url`, url.replaceAll("{arch}", arch));
    for (const file of files) host.write(`keelson/downloads/${name}/${file}`, "Keelson's");
  }
  return renderUnit(unit).replace(/^==> (\/var\/lib\/keelson)?(?=\/)/gm, (_, own) =>
    own ? `==> ${host.keelson}` : `==> ${host.root}`,
  );
}

export const applyRuntime = (host: FakeHost, stack: object, ...fingerprint: string[]) =>
  host.run("host/unit.sh", [claim, "runtime", ...fingerprint], runtimeBundle(host, stack));
