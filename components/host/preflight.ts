import { type NodeSpec, type Problem, releaseOf, type Spec } from "../spec/index.ts";
import type { Facts } from "./facts.ts";
import { lackOfSpace } from "./free-space.ts";
import { howToReplaceANode } from "./live-cluster.ts";
import { checkNetwork, checkPorts } from "./preflight-network.ts";

export interface SurveyedHost {
  readonly spec: Spec;
  readonly node: NodeSpec;
  readonly facts: Facts;
}

const largestClockOffset = 30;

/**
 * Why a host cannot be this node. `identity` is the cluster's, or undefined while the preview of
 * a new stack has none yet.
 */
export function preflight(host: SurveyedHost, identity: string | undefined): Problem[] {
  const ownership = [...checkOwnership(host, identity)];
  const messages = [
    ...ownership,
    // Another cluster's containerd goes with that cluster.
    ...(host.facts.foreignFiles.length > 0 ? [] : checkContainerd(host)),
    ...checkSystem(host),
    ...checkNetwork(host),
    // Another cluster's ports would only repeat the same news.
    ...(ownership.length > 0 ? [] : checkPorts(host)),
  ];
  return messages.map((message) => ({ path: `nodes.${host.node.name}`, message }));
}

function* checkOwnership({ spec, node, facts }: SurveyedHost, identity?: string): Iterable<string> {
  const [owner, claimedName] = facts.claim?.split("/") ?? [];
  if (owner !== undefined && owner !== identity) {
    yield `the host belongs to another cluster (${owner}). Select that cluster's stack or recover its state; to reuse the host, destroy that stack or reinstall the host.`;
  } else if (claimedName !== undefined && claimedName !== node.name) {
    yield `the host is already node ${claimedName}, and a node keeps its name. Set it back. ${howToReplaceANode}`;
  } else if (facts.foreignFiles.length > 0) {
    yield `the host holds another cluster's files (${facts.foreignFiles.join(", ")}). Reset it with the tool that installed them, or reinstall it.`;
  } else if (facts.foreignServices.includes("kubelet")) {
    yield `the host already has kubelet, and Keelson installs its own. Uninstall it first.`;
  } else if (node.role === "control-plane" && facts.has.has("root-kubeconfig")) {
    yield `/root/.kube/config exists, and Keelson writes its own. Move it away first.`;
  } else if (spec.network.cni === "builtin" && facts.has.has("cni-config")) {
    yield `/etc/cni/net.d holds another pod network's configuration, which containerd could prefer to Keelson's. Move it away first.`;
  }
}

function* checkContainerd({ spec, facts }: SurveyedHost): Iterable<string> {
  if (!facts.foreignServices.includes("containerd")) return;
  if (!spec.containerd.takeOver) {
    yield `the host already has containerd, and Keelson runs its own. Set containerd.takeOver to true, which sets it aside until the node is removed, or uninstall it.`;
  }
  const containers = facts.containerdUsers.filter((user) => user !== "Docker");
  if (containers.length > 0) {
    const rest = containers.length > 3 ? ` and ${containers.length - 3} more` : "";
    yield `the host's containerd runs containers (${containers.slice(0, 3).join(", ")}${rest}), and Keelson stops none of them. Stop them first.`;
  }
  if (facts.containerdUsers.includes("Docker")) {
    yield `Docker is running or enabled, and needs the host's containerd. Turn it off first: systemctl disable --now docker.socket docker.service.`;
  }
}

function* checkSystem({ spec, node, facts }: SurveyedHost): Iterable<string> {
  const known = ["debian", "ubuntu", "rhel", "fedora", "centos"];
  if (!facts.os.families.some((family) => known.includes(family)) || !facts.has.has("systemd")) {
    yield `${facts.os.name} is not supported. Use Debian, Ubuntu or a RHEL-family system, booted with systemd.`;
  }
  if (!["x86_64", "aarch64"].includes(facts.architecture)) {
    yield `the ${facts.architecture} architecture is not supported. Use an amd64 or arm64 host.`;
  }
  if (Math.abs(facts.clockOffset) > largestClockOffset) {
    const side = facts.clockOffset < 0 ? "behind" : "ahead of";
    yield `the host's clock is ${Math.abs(facts.clockOffset)} seconds ${side} this machine's, so certificates would not be valid on both. Synchronise the clocks (timedatectl set-ntp true).`;
  }
  // A joined control-plane host's Units refuse by themselves, and the others must stay repairable.
  const lack = lackOfSpace(facts);
  if (lack !== undefined && (node.role === "worker" || facts.claim === undefined)) yield lack;
  const { minor, refusesCgroupV1 } = releaseOf(node.kubernetesVersion);
  const failsOnV1 = node.kubelet.config.failCgroupV1 ?? refusesCgroupV1;
  if (failsOnV1 === true && !facts.has.has("cgroup-v2")) {
    yield `the host uses cgroup v1, which the kubelet of Kubernetes ${minor} refuses. Boot it with systemd.unified_cgroup_hierarchy=1.`;
  }
  if (spec.etcd.requireOwnDisk && node.role === "control-plane" && !facts.has.has("etcd-disk")) {
    yield `/var/lib/etcd is not a mount point, and etcd.requireOwnDisk is set. Mount etcd's disk there; docs/upkeep.md says how to move a member that has data.`;
  }
  if (facts.has.has("xtables-lock-folder")) {
    yield `/run/xtables.lock is a directory, so iptables cannot run. Remove it: rmdir /run/xtables.lock.`;
  }
}

export function checkHostKey(node: NodeSpec, seen: string, trusted: string): Problem[] {
  if (seen === trusted) return [];
  const source = node.ssh.hostKey === undefined ? "pinned at first contact" : "in the stack file";
  const message = `the host's SSH key is not the one ${source}; someone may be intercepting the connection. If the host was reinstalled, compare this key with /etc/ssh on its console, then set it here: "${seen}".`;
  return [{ path: `nodes.${node.name}.ssh.hostKey`, message }];
}
