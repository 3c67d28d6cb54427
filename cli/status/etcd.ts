import { departingMembers, nameOf, votersOf } from "../../components/cluster/etcd-members.ts";
import { isUnknown } from "../../components/engine/survey/facts.ts";
import { controlPlaneNodes } from "../../components/spec/index.ts";
import type { Observation } from "./observation.ts";
import type { EtcdStatus, Finding, MemberStatus } from "./status.ts";

const maxQuotaShare = 0.8;
const alarmFixes: Record<string, string> = {
  NOSPACE: "Raise etcd.quota, or delete objects; see docs/upkeep.md.",
  CORRUPT: "Replace the member that etcdctl alarm list names, or restore a snapshot.",
};

export function describeEtcd(seen: Observation): EtcdStatus {
  const { spec, hosts, facts, controlPlane, isAsleep } = seen;
  const leader = controlPlane.find(({ member }) => member?.leader)?.member?.leader ?? null;
  const voters = votersOf(facts);
  const expectedMembers = [
    ...controlPlaneNodes(spec),
    ...departingMembers(spec, facts).map((member) => ({
      name: member.name ?? spec.lostNodes.find(({ address }) => address === member.address)?.name,
      address: member.address,
    })),
  ];
  const members = expectedMembers.map((member): MemberStatus => {
    const name = nameOf(member);
    const own = hosts.get(name)?.member;
    const health = voters.find(({ address }) => address === member.address)?.health;
    const stateOf = (): MemberStatus["state"] => {
      if (isAsleep) return "stopped";
      if (own?.isLearner) return "learner";
      // The other members report this member's health, even if its host is unreachable.
      const isReady = health === "ready" || (health === undefined && own?.leader);
      if (isReady) return name === leader ? "leader" : "follower";
      const host = facts.get(name);
      return health === "down" || (host && !isUnknown(host, "etcd")) ? "down" : "unknown";
    };
    const { sizeBytes = null, usedBytes = null, quotaBytes = null } = own ?? {};
    return { name, state: stateOf(), sizeBytes, usedBytes, quotaBytes };
  });
  return { leader, members };
}

export function* checkEtcd(seen: Observation, { leader, members }: EtcdStatus): Iterable<Finding> {
  const { spec, controlPlane, isAsleep } = seen;
  if (isAsleep || controlPlane.length === 0) return;
  if (leader === null) {
    const message =
      "etcd has no leader. Bring most of its members back, then run pulumi up. If their data is gone, restore a snapshot; see docs/restore.md.";
    yield { topic: "etcd", message };
  }
  for (const alarm of new Set(controlPlane.flatMap(({ member }) => member?.alarms ?? []))) {
    const fix = alarmFixes[alarm] ?? "Read its log.";
    const message = `etcd has raised the alarm ${alarm}, and refuses writes. ${fix}`;
    yield { topic: "etcd", message };
  }
  for (const member of members) {
    const stays = controlPlaneNodes(spec).some(({ name }) => name === member.name);
    const message = stays
      ? faultOf(member)
      : "it is lost or has left the stack file, but is still a member of etcd. Run pulumi up.";
    if (message !== undefined) yield { topic: "etcd", node: member.name, message };
  }
}

function faultOf({ state, sizeBytes, quotaBytes }: MemberStatus): string | undefined {
  if (state === "down") {
    return "its etcd member is not ready. Run pulumi up, or mark the node lost: true if its host is dead.";
  }
  if (state === "learner")
    return "its etcd member has no vote yet. Run pulumi up to finish its join.";
  // etcd takes a negative quota for none.
  const share =
    sizeBytes !== null && quotaBytes !== null && quotaBytes > 0 ? sizeBytes / quotaBytes : 0;
  if (share <= maxQuotaShare) return undefined;
  return `etcd's database fills ${Math.floor(share * 100)}% of its quota. Defragment it or raise etcd.quota; see docs/upkeep.md.`;
}
