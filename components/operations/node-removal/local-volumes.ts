import type { ApiNode, BoundVolume, Inventory, Requirement } from "./inventory.ts";

/** The bound volumes whose data is on `node`, and out of reach of the nodes that are `staying`. */
export function localVolumesOf(
  node: ApiNode,
  staying: readonly ApiNode[],
  { volumes, pods }: Inventory,
): BoundVolume[] {
  const claims = new Set(pods.flatMap((pod) => (pod.node === node.name ? pod.claims : [])));
  return volumes.filter((volume) => {
    // A hostPath volume need not say where it is, and then only its pod tells.
    if (volume.terms.length === 0) return volume.isFolder && claims.has(volume.claim);
    if (!admits(volume, node)) return false;
    return volume.isFolder || (!isZonal(volume) && !staying.some((other) => admits(volume, other)));
  });
}

/** A cloud's disk outlives the last node of its zone. */
function isZonal({ terms }: BoundVolume): boolean {
  return terms
    .flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields])
    .every(({ key }) => /\/(zone|region|location)$/.test(key));
}

function admits({ terms }: BoundVolume, { name, labels }: ApiNode): boolean {
  return terms.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.every((requirement) => meets(requirement, labels[requirement.key])) &&
      // The only field is metadata.name.
      matchFields.every((requirement) => meets(requirement, name)),
  );
}

function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  const verdicts: Record<string, boolean> = {
    In: values.includes(value),
    NotIn: !values.includes(value),
    Exists: true,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return verdicts[operator] ?? false;
}
