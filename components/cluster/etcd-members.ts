import { type FactsByNode, isUp } from "../engine/survey/facts.ts";
import { controlPlaneNodes, type NodeSpec, ports, type Spec } from "../spec/index.ts";

export interface EtcdMember {
  readonly name?: string;
  readonly address: string;
  /** Unknown if only the host's settings list it. */
  readonly health?: "ready" | "down";
}

export const clientUrl = ({ address }: NodeSpec): string =>
  `https://${address}:${ports.etcdClient}`;

export const etcdEndpointsOf = (spec: Spec): string[] => controlPlaneNodes(spec).map(clientUrl);

/** etcd's voters. A host whose member is down may remember some that have left since. */
export function votersOf(facts: FactsByNode): EtcdMember[] {
  const healthy = [...facts.values()].filter((host) => isUp(host, "etcd"));
  const reporters = healthy.length > 0 ? healthy : [...facts.values()];
  const reports = Map.groupBy(
    reporters.flatMap(({ etcdMembers }) => etcdMembers),
    ({ address }) => address,
  );
  const certainty = ({ health }: EtcdMember): number => ["down", "ready"].indexOf(health ?? "");
  return [...reports.values()].flatMap((all) =>
    all.toSorted((a, b) => certainty(b) - certainty(a)).slice(0, 1),
  );
}

/** The voters that this run takes out of etcd for good. */
export function departingMembers(spec: Spec, facts: FactsByNode): EtcdMember[] {
  const staying = controlPlaneNodes(spec).map(({ address }) => address);
  return votersOf(facts).filter(({ address }) => !staying.includes(address));
}

export const nameOf = ({ name, address }: EtcdMember): string => name ?? address;

export function isLost({ lostNodes }: Spec, { name, address }: EtcdMember): boolean {
  return lostNodes.some((node) => (name ? node.name === name : node.address === address));
}
