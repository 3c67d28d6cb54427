// Whether a run restores etcd, and on which host. One member gets the data; the others join it.
import type { FactsByNode } from "../engine/survey/facts.ts";
import { controlPlaneNodes, type NodeSpec, type Spec } from "../spec/index.ts";

export interface Restoration {
  /** Whose member has the snapshot's data, or is to get it. Undefined if none can. */
  readonly seed: NodeSpec | undefined;
  /** From then on, only the cluster's start is left. */
  readonly isSeeded: boolean;
}

/** Undefined unless a request is open. Hosts that were not surveyed might know that it is not. */
export function restorationOf(spec: Spec, facts: FactsByNode): Restoration | undefined {
  if (spec.restore === undefined) return undefined;
  const { requestedAt, snapshot } = spec.restore;
  const nodes = controlPlaneNodes(spec);
  const isDone = [...facts.values()].some(({ restores }) => restores.includes(requestedAt));
  if (isDone || !nodes.every(({ name }) => facts.has(name))) return undefined;

  const seeded = nodes.find(({ name }) => facts.get(name)?.seededFor === requestedAt);
  if (seeded) return { seed: seeded, isSeeded: true };
  const owner = nodes.find(({ name }) => facts.get(name)?.snapshots.includes(snapshot ?? ""));
  const isElsewhere = snapshot === undefined || spec.backup.s3 !== undefined;
  return { seed: owner ?? (isElsewhere ? nodes[0] : undefined), isSeeded: false };
}
