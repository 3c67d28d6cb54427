import { activePorts } from "../../../engine/active-features.ts";
import type { Features, NumberedPort, Port } from "../../../engine/feature.ts";
import { isIn } from "../../../engine/unit/command-types.ts";
import { controlPlaneNodes, type NodeSpec, type Spec } from "../../../spec/index.ts";
import { coveringRanges } from "./covering-ranges.ts";

/** A full list in the settings of every node would grow quadratically. */
const mostNodeRanges = 16;

/** The settings of firewall-rules.sh, from the ports of all features. */
export function firewallSettings(
  features: Features,
  spec: Spec,
  node: NodeSpec,
): Record<string, string> {
  const all = activePorts(features, spec);
  const own = all.filter(({ nodes }) => isIn(nodes, spec, node));
  const openTo = (source: NumberedPort["openTo"]): Port[] =>
    own.filter((port) => ("openTo" in port ? port.openTo : port.nodes) === source);
  const forAll = [
    ...openTo("anyone").flatMap((port) => listOf([port])),
    ...nodePortRange(spec, all),
  ];
  const forMembers = listOf(openTo("control-plane"));
  return {
    PORTS_FOR_ALL: forAll.join(" "),
    PORTS_FOR_NODES: listOf(openTo("nodes")).join(" "),
    ...(forMembers.length > 0 && {
      PORTS_FOR_MEMBERS: forMembers.join(" "),
      CONTROL_PLANE: controlPlaneNodes(spec)
        .map(({ address }) => address)
        .join(" "),
    }),
    // With the built-in network, each host reads the nodes from the API.
    ...(spec.network.cni === "none" && nodeSettings(spec)),
  };
}

function nodeSettings({ nodes, bootstrapTokens }: Spec): Record<string, string> {
  const addresses = nodes.map(({ address }) => address);
  return {
    NODE_RANGES: coveringRanges(addresses, mostNodeRanges).join(" "),
    ...(Object.keys(bootstrapTokens).length > 0 && { HAS_UNLISTED_NODES: "true" }),
  };
}

const numbersOf = (ports: readonly Port[]): number[] =>
  ports.flatMap((port) => ("number" in port ? port.number : []));

/** One entry for each protocol, such as "2379,2380/tcp", in the order in which ufw lists them. */
function listOf(ports: readonly Port[]): string[] {
  return ["tcp", "udp", "vrrp"].flatMap((name) => {
    const same = ports.filter(({ protocol }) => protocol === name);
    const numbers = [...new Set(numbersOf(same))].sort((a, b) => a - b);
    return same.length === 0 ? [] : numbers.length === 0 ? name : `${numbers.join()}/${name}`;
  });
}

/**
 * A NodePort's packets are forwarded, and need no open port; a balancer's health check does. So a
 * range that would lay the nodes' own ports open can stay closed.
 */
function nodePortRange({ apiServer }: Spec, ports: readonly Port[]): string[] {
  const written = String(apiServer.extraArgs["service-node-port-range"] ?? "30000-32767");
  const [, first, sign, second] = /^(\d+)([-+])(\d+)$/.exec(written.trim()) ?? [];
  const [low, high] = [Number(first), Number(second) + (sign === "+" ? Number(first) : 0)];
  const isClear = numbersOf(ports).every((number) => number < low);
  return isClear && low < high && high <= 65535 ? [`${low}-${high}/tcp`] : [];
}
