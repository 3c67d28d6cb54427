// Whether a run restores etcd, and on which host. One member gets the data; the others join it.
import { controlPlaneNodes, type NodeSpec, type Problem, type Spec } from "../spec/index.ts";
import type { Facts, FactsByNode } from "./facts.ts";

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

export function checkRestoration(spec: Spec, facts: FactsByNode): Problem[] {
  const restoration = restorationOf(spec, facts);
  if (restoration === undefined || restoration.seed !== undefined) return [];
  const names = [...new Set([...facts.values()].flatMap(({ snapshots }) => snapshots))].sort();
  const known =
    names.length > 0 ? `The newest are ${names.slice(-5).join(", ")}.` : "They have none.";
  const message = `no control-plane host has this snapshot, and backup.s3 is not set. ${known} For a file on this machine, use restore.file.`;
  return [{ path: "restore.snapshot", message }];
}

export function restorationWarnings(spec: Spec, facts: FactsByNode): Problem[] {
  if (spec.restore === undefined || restorationOf(spec, facts)?.isSeeded !== false) return [];
  const message = `the API stops, and every object goes back to ${spec.restore.snapshot ?? spec.restore.file ?? ""}. etcd's present data is set aside on its hosts. The same run then brings Keelson's objects and the add-ons up to date, and deletes those that the stack file no longer has.`;
  return [{ path: "restore", message }];
}

const stopped = ["kubelet", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

/** The facts as they will be once the data is replaced. The usual rules then start the cluster. */
export function afterRestoration(spec: Spec, facts: FactsByNode): FactsByNode {
  if (restorationOf(spec, facts)?.isSeeded !== false) return facts;
  const ailment = "starts anew after the restore";
  const isStopped = (unit: string): boolean => [...stopped, "roster", "rotation"].includes(unit);
  const stop = (host: Facts): Facts => ({
    ...host,
    etcdMembers: [],
    units: new Map(
      [...host.units].map(([name, unit]) => [name, isStopped(name) ? { ...unit, ailment } : unit]),
    ),
  });
  const members = controlPlaneNodes(spec).map(({ name }) => name);
  return new Map(
    [...facts].map(([name, host]) => [name, members.includes(name) ? stop(host) : host]),
  );
}
