import { departingMembers, isLost, nameOf } from "../../cluster/etcd-members.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import type { Facts, FactsByNode } from "../../engine/survey/facts.ts";
import { controlPlaneNodes, type Problem, type Spec } from "../../spec/index.ts";

export function* checkRestoration(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  const restoration = restorationOf(spec, facts);
  if (restoration === undefined) return;
  yield* checkDepartures(spec, facts);
  if (restoration.seed === undefined) yield missingSnapshot(facts);
}

/** A restore stops only the hosts that stay, so any other member would go on with the old data. */
function* checkDepartures(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  const living = departingMembers(spec, facts).filter(
    (member) => member.health === "ready" || !isLost(spec, member),
  );
  if (living.length === 0) return;
  const message = `${living.map(nameOf).join(", ")} would keep etcd's old data. Keep each such node in the stack file until the restore is done, or power its host off for good and mark it lost: true.`;
  yield { path: "restore", message };
}

function missingSnapshot(facts: FactsByNode): Problem {
  const names = [...new Set([...facts.values()].flatMap(({ snapshots }) => snapshots))].sort();
  const known =
    names.length > 0 ? `The newest are ${names.slice(-5).join(", ")}.` : "They have none.";
  const message = `no control-plane host has this snapshot, and backup.s3 is not set. ${known} For a file on this machine, use restore.file.`;
  return { path: "restore.snapshot", message };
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
  const unhealthyReason = "starts anew after the restore";
  const isStopped = (unit: string): boolean => [...stopped, "roster", "rotation"].includes(unit);
  const stop = (host: Facts): Facts => ({
    ...host,
    etcdMembers: [],
    units: new Map(
      [...host.units].map(([name, unit]) => [
        name,
        isStopped(name) ? { ...unit, unhealthyReason } : unit,
      ]),
    ),
  });
  const members = controlPlaneNodes(spec).map(({ name }) => name);
  return new Map(
    [...facts].map(([name, host]) => [name, members.includes(name) ? stop(host) : host]),
  );
}
