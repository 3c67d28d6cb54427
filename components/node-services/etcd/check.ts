import { departingMembers, isLost, nameOf, votersOf } from "../../cluster/etcd-members.ts";
import { hasSeenTheApi } from "../../cluster/founding.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import { type FactsByNode, isUp } from "../../engine/survey/facts.ts";
import { controlPlaneNodes, type Problem, type Spec } from "../../spec/index.ts";

/** Refuses whatever would leave etcd without a majority of its voters. */
export function* checkMembership(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  // A restore makes a new quorum, and has its own rule.
  if (restorationOf(spec, facts) !== undefined) return;
  yield* checkDepartures(spec, facts);
  yield* checkQuorum(spec, facts);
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

export function quorumWarnings(spec: Spec, facts: FactsByNode): Problem[] {
  const messages = departingMembers(spec, facts)
    .filter(({ health }) => health === "down")
    .filter(({ address }) => !spec.lostNodes.some((node) => node.address === address))
    .map(
      (member) =>
        `${nameOf(member)} leaves, and its etcd member does not answer. If its host is dead, put its entry back with lost: true, or its teardown will fail.`,
    );
  if (controlPlaneNodes(spec).length === 2) {
    messages.push(
      "with two control-plane nodes, etcd can spare neither, and changes that stop one will fail. Add a third.",
    );
  }
  return messages.map((message) => ({ path: "nodes", message }));
}
