import type { NodeSpec, Spec } from "../spec/index.ts";

export interface ImmutableSetting {
  /** The variable in the host's `node.env`. */
  readonly name: string;
  /** The key in the stack file. */
  readonly path: string;
  readonly value: string;
}

/** What a node keeps for life. */
export function immutableSettings({ network, cloud }: Spec, node: NodeSpec): ImmutableSetting[] {
  const { ipv6 } = network;
  const optional = (name: string, path: string, value?: string | number): ImmutableSetting => ({
    name,
    path,
    value: String(value ?? ""),
  });
  return [
    { name: "NODE_NAME", path: `nodes.${node.name}`, value: node.name },
    { name: "NODE_ADDRESS", path: `nodes.${node.name}.address`, value: node.address },
    { name: "NODE_ROLE", path: `nodes.${node.name}.role`, value: node.role },
    { name: "POD_CIDR", path: "network.podCidr", value: network.podCidr },
    { name: "NODE_MASK_SIZE", path: "network.nodeMaskSize", value: String(network.nodeMaskSize) },
    { name: "SERVICE_CIDR", path: "network.serviceCidr", value: network.serviceCidr },
    { name: "CLUSTER_DOMAIN", path: "network.clusterDomain", value: network.clusterDomain },
    { name: "POD_NETWORK", path: "network.cni", value: network.cni },
    { name: "ROUTING", path: "network.routing", value: network.routing },
    { name: "CLOUD_PROVIDER", path: "cloud.provider", value: cloud.provider },
    optional("PROVIDER_ID", `nodes.${node.name}.providerId`, node.providerId),
    optional("NODE_IPV6_ADDRESS", `nodes.${node.name}.ipv6Address`, node.ipv6Address),
    optional("POD_IPV6_CIDR", "network.ipv6.podCidr", ipv6?.podCidr),
    optional("NODE_IPV6_MASK_SIZE", "network.ipv6.nodeMaskSize", ipv6?.nodeMaskSize),
    optional("SERVICE_IPV6_CIDR", "network.ipv6.serviceCidr", ipv6?.serviceCidr),
  ];
}
