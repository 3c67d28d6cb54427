import { controlPlaneNodes, type Problem, type Spec } from "../spec/index.ts";
import { type EtcdMember, type FactsByNode, isUp } from "./facts.ts";
import { hasSeenTheApi } from "./founding.ts";
import { restorationOf } from "./restoration.ts";

/** etcd's voters. A host whose member is down may remember some that have left since. */
export function votersOf(facts: FactsByNode): EtcdMember[] {
  const healthy = [...facts.values()].filter((host) => isUp(host, "etcd"));
  const witnesses = healthy.length > 0 ? healthy : [...facts.values()];
  const reports = Map.groupBy(
    witnesses.flatMap(({ etcdMembers }) => etcdMembers),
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

/** Refuses whatever would leave etcd without a majority of its voters. */
export function* checkMembership(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  if (restorationOf(spec, facts) !== undefined) {
    yield* checkDeparturesInRestore(spec, facts);
    return;
  }
  yield* checkDepartures(spec, facts);
  yield* checkQuorum(spec, facts);
}

/** A restore stops only the hosts that stay, so any other member would go on with the old data. */
function* checkDeparturesInRestore(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  const living = departingMembers(spec, facts).filter(
    (member) => member.health === "ready" || !isLost(spec, member),
  );
  if (living.length === 0) return;
  const message = `${living.map(nameOf).join(", ")} would keep etcd's old data. Keep each such node in the stack file until the restore is done, or power its host off for good and mark it lost: true.`;
  yield { path: "restore", message };
}

function isLost({ lostNodes }: Spec, { name, address }: EtcdMember): boolean {
  return lostNodes.some((node) => (name ? node.name === name : node.address === address));
}

function* checkDepartures(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  const voters = votersOf(facts);
  const departing = departingMembers(spec, facts);
  for (const member of voters) {
    const path = member.name === undefined ? "nodes" : `nodes.${member.name}`;
    if (isLost(spec, member) && member.health === "ready") {
      const message = `${nameOf(member)} is marked lost, but its etcd member answers. Remove its entry, so that it leaves in order, or power its host off for good.`;
      yield { path: `${path}.lost`, message };
    } else if (departing.includes(member) && !isLost(spec, member) && !member.health) {
      const message = `${member.address} is a member of etcd, and the other members do not report its health. Put its entry back, run pulumi up, and remove it then. If its host is dead, mark it lost: true.`;
      yield { path, message };
    }
  }
  if (voters.length > 0 && departing.length === voters.length) {
    const message = `every member of etcd would leave, and new ones can join only through one that stays. Keep one of ${departing.map(nameOf).join(", ")} in this pulumi up.`;
    yield { path: "nodes", message };
  }
}

function* checkQuorum(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  // While a cluster is founded, its members have data before they have a Unit.
  const wasComplete = [...facts.values()].some(hasSeenTheApi);
  // A member whose join was cut short has no Unit either, but costs no quorum.
  const hasQuorum = [...facts.values()].some((host) => isUp(host, "etcd"));
  if (!wasComplete || hasQuorum) return;

  const nodes = controlPlaneNodes(spec);
  const voters = votersOf(facts);
  const blank = nodes.filter(({ name }) => facts.get(name)?.units.has("etcd") === false);
  // Without quorum nobody knows whether a departing member will come back.
  const gone = [
    ...blank.filter((node) => voters.some(({ address }) => address === node.address)),
    ...departingMembers(spec, facts),
  ];
  const isAllBlank = blank.length === nodes.length;
  if (isAllBlank || (gone.length > 0 && gone.length >= voters.length / 2)) {
    const names = (isAllBlank ? blank : gone).map(nameOf).join(", ");
    const message = `etcd has lost its quorum with the data on ${names}, and Keelson never founds a cluster twice. Bring those disks back, set restore to a snapshot (docs/restore.md), or destroy the stack.`;
    yield { path: "nodes", message };
  }
}
