import { nthAddress } from "./addresses.ts";
import type { NodeSpec, Spec } from "./resolve.ts";

export const ports = {
  api: 6443,
  balancer: 6444,
  balancerHealth: 6445,
  etcdClient: 2379,
  etcdPeer: 2380,
  etcdHealth: 2381,
  kubelet: 10250,
  kubeletHealth: 10248,
  proxyMetrics: 10249,
  proxyHealth: 10256,
  controllerManager: 10257,
  scheduler: 10259,
  vxlan: 4789,
} as const;

/** The API, as each node reaches it through its own balancer. */
export const localApiUrl = `https://127.0.0.1:${ports.balancer}`;

type HasServiceRange = { readonly network: { readonly serviceCidr: string } };

export function controlPlaneNodes(spec: Spec): readonly NodeSpec[] {
  return spec.nodes.filter((node) => node.role === "control-plane");
}

export function workerNodes(spec: Spec): readonly NodeSpec[] {
  return spec.nodes.filter((node) => node.role === "worker");
}

/** How many workers may change at once. */
export function waveSize(spec: Spec): number {
  const { maxUnavailable } = spec.rollout;
  if (typeof maxUnavailable === "number") return maxUnavailable;
  return Math.max(1, Math.floor((workerNodes(spec).length * parseInt(maxUnavailable)) / 100));
}

/** IPv4 first, as in the next two: Kubernetes takes the first for the primary family. */
export function podRanges({ network }: Pick<Spec, "network">): string[] {
  return [network.podCidr, ...(network.ipv6 ? [network.ipv6.podCidr] : [])];
}

export function serviceRanges({ network }: Pick<Spec, "network">): string[] {
  return [network.serviceCidr, ...(network.ipv6 ? [network.ipv6.serviceCidr] : [])];
}

export function addressesOf({ address, ipv6Address }: NodeSpec): string[] {
  return ipv6Address === undefined ? [address] : [address, ipv6Address];
}

export function usesVxlan({ network }: Pick<Spec, "network">): boolean {
  return network.cni === "builtin" && network.routing === "vxlan";
}

export function apiServiceAddress(spec: HasServiceRange): string {
  return nthAddress(spec.network.serviceCidr, 1);
}

export function dnsServiceAddress(spec: HasServiceRange): string {
  return nthAddress(spec.network.serviceCidr, 10);
}
