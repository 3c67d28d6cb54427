// Which Units a run really changes, and which of those changes are the same.
import type { NodeSpec, Spec } from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";
import type { Facts } from "./facts.ts";

/** What a Unit's command carries. */
export interface Delivery {
  readonly digest: string;
  /** Also set where a preview does not know the new credentials yet. */
  readonly hasNewCredentials: boolean;
}

/** Undefined if the Unit stays as it is. Nodes that take the same change get the same text. */
export function describeChange(
  { spec, node, facts }: { spec: Spec; node: NodeSpec; facts: Facts },
  unit: UnitName,
  { digest, hasNewCredentials }: Delivery,
): string | undefined {
  const hasNewFiles = facts.units.get(unit)?.digest !== digest;
  if (!hasNewFiles && !hasNewCredentials) return undefined;
  // Digests cannot be compared between nodes, since files hold the node's name and address.
  return JSON.stringify([hasNewCredentials, hasNewFiles && variantOf(spec, node, facts, unit)]);
}

/** The settings in which nodes can differ, and the version from which the change starts. */
function variantOf(spec: Spec, node: NodeSpec, { versions }: Facts, unit: UnitName): unknown[] {
  if (unit === "kubelet") return [node.kubernetesVersion, node.kubelet, versions.get("kubelet")];
  if (unit !== "runtime") return [];
  const runtimes = Object.values(spec.containerd.runtimes);
  return [runtimes.map(({ nodes }) => nodes?.includes(node.name)), versions.get("containerd")];
}
