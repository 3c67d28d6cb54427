import type { Observation } from "./observation.ts";
import type { Finding, Snapshot } from "./status.ts";

const hour = 3_600_000;
const stamped = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-.+\.db$/;

/** The newest snapshot on any host that answered. */
export function lastSnapshot({ facts }: Observation): Snapshot | null {
  const all = [...facts].flatMap(([node, { snapshots }]) =>
    snapshots
      .map((file) => ({ node, file, takenAt: file.replace(stamped, "$1-$2-$3T$4:$5:$6.000Z") }))
      .filter(({ file, takenAt }) => stamped.test(file) && Date.parse(takenAt)),
  );
  return all.toSorted((a, b) => b.takenAt.localeCompare(a.takenAt))[0] ?? null;
}

export function* checkSnapshots(seen: Observation, last: Snapshot | null): Iterable<Finding> {
  const { spec, controlPlane, isAsleep, now } = seen;
  if (!spec.backup.enabled || isAsleep) return;
  // No snapshot is due before the first period of a new cluster or schedule ends.
  const starts = controlPlane.flatMap(({ backupsSince }) => backupsSince?.getTime() ?? []);
  if (starts.length === 0) return;
  const since = Math.max(Math.min(...starts), last ? Date.parse(last.takenAt) : 0);
  const { everyHours } = spec.backup;
  if (now.getTime() - since <= (everyHours + 1) * hour) return;
  const message = `no snapshot was taken in the last ${everyHours}h. Take one with keelson backup, and read journalctl -u keelson-backup on a control-plane host.`;
  yield { topic: "backup", message };
}
