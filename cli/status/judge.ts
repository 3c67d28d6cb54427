import { checkApi, describeApi } from "./api.ts";
import { checkHosts } from "./check-hosts.ts";
import { checkEtcd, describeEtcd } from "./etcd.ts";
import { checkExpiry, describeExpiry } from "./expiry.ts";
import { describeNodes } from "./nodes.ts";
import type { ObjectSurvey } from "./objects.ts";
import type { Observation } from "./observation.ts";
import type { Pending } from "./pending.ts";
import { checkSnapshots, lastSnapshot } from "./snapshots.ts";
import type { Status } from "./status.ts";

export function judge(seen: Observation, pending?: Pending, objects?: ObjectSurvey): Status {
  const etcd = describeEtcd(seen);
  const snapshot = lastSnapshot(seen);
  const expiry = describeExpiry(seen);
  return {
    checkedAt: seen.now.toISOString(),
    hibernating: seen.isAsleep,
    api: describeApi(seen),
    nodes: describeNodes(seen),
    etcd,
    lastSnapshot: snapshot,
    expiry,
    driftedObjects: objects?.drift ?? null,
    pendingChanges: pending?.changes ?? null,
    // Causes come before their effects.
    attention: [
      ...checkHosts(seen),
      ...checkEtcd(seen, etcd),
      ...(objects?.findings ?? []),
      ...checkApi(seen),
      ...checkSnapshots(seen, snapshot),
      ...checkExpiry(seen, expiry.certificate),
      // A host that could not be inspected has its finding already.
      ...(pending?.findings ?? []).filter(({ node = "" }) => !seen.absences.has(node)),
    ],
  };
}
