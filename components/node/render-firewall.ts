import { controlPlaneNodes, type NodeSpec, ports, type Spec, usesVxlan } from "../spec/index.ts";
import { coveringRanges } from "./covering-ranges.ts";

const metricsPorts = [ports.etcdHealth, ports.controllerManager, ports.scheduler];
const highestOwnPort = Math.max(...Object.values(ports));
/** A full list in the settings of every node would grow quadratically. */
const mostNodeRanges = 16;

/** The settings of firewall-rules.sh. */
export function firewallSettings(spec: Spec, node: NodeSpec): Record<string, string> {
  const isControlPlane = node.role === "control-plane";
  const forAll = [...(isControlPlane ? [ports.api] : []), ...nodePortRange(spec)];
  const forNodes = [ports.kubelet, ...(isControlPlane && spec.metrics.enabled ? metricsPorts : [])];
  return {
    PORTS_FOR_ALL: forAll.map((port) => `${port}/tcp`).join(" "),
    PORTS_FOR_NODES: tcp(forNodes) + (usesVxlan(spec) ? ` ${ports.vxlan}/udp` : ""),
    ...(isControlPlane && memberSettings(spec)),
    // With the built-in network, each host reads the nodes from the API.
    ...(spec.network.cni === "none" && nodeSettings(spec)),
  };
}

function memberSettings(spec: Spec): Record<string, string> {
  const vrrp = spec.api.floatingAddress === undefined ? "" : " vrrp";
  return {
    PORTS_FOR_MEMBERS: tcp([ports.etcdClient, ports.etcdPeer]) + vrrp,
    CONTROL_PLANE: controlPlaneNodes(spec)
      .map(({ address }) => address)
      .join(" "),
  };
}

function nodeSettings({ nodes, bootstrapTokens }: Spec): Record<string, string> {
  const addresses = nodes.map(({ address }) => address);
  return {
    NODE_RANGES: coveringRanges(addresses, mostNodeRanges).join(" "),
    ...(Object.keys(bootstrapTokens).length > 0 && { HAS_UNLISTED_NODES: "true" }),
  };
}

/** In the order in which ufw lists them. */
function tcp(numbers: readonly number[]): string {
  return `${numbers.toSorted((a, b) => a - b).join()}/tcp`;
}

/**
 * A NodePort's packets are forwarded, and need no open port; a balancer's health check does. So a
 * range that would lay the nodes' own ports open can stay closed.
 */
function nodePortRange({ apiServer }: Spec): string[] {
  const written = String(apiServer.extraArgs["service-node-port-range"] ?? "30000-32767");
  const [, first, sign, second] = /^(\d+)([-+])(\d+)$/.exec(written.trim()) ?? [];
  const [low, high] = [Number(first), Number(second) + (sign === "+" ? Number(first) : 0)];
  return highestOwnPort < low && low < high && high <= 65535 ? [`${low}-${high}`] : [];
}
