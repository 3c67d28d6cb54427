// What a run may do with a cluster that hibernates.
import { rosteredNodes } from "../../cluster/founding.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import type { Digests } from "../../engine/hosts.ts";
import type { FactsByNode } from "../../engine/survey/facts.ts";
import {
  controlPlaneNodes,
  type Problem,
  problemAt,
  type Spec,
  workerNodes,
} from "../../spec/index.ts";

const editableKeys = [
  "hibernated",
  "hibernation",
  "ssh",
  "deletionProtection",
  "confirmNodeRemoval",
];

export function settingsText(digests: Digests): string {
  return JSON.stringify(digests, (key, value: unknown) =>
    editableKeys.includes(key) ? undefined : value,
  );
}

/** Whether the hosts' facts allow that the cluster hibernates. The state then decides. */
export function mayBeAsleep(spec: Spec, facts: FactsByNode): boolean {
  // A restore wakes the cluster for as long as it takes.
  if (!spec.hibernated || restorationOf(spec, facts) !== undefined) return false;
  const hosts = controlPlaneNodes(spec).map(({ name }) => facts.get(name));
  // The control plane stops first, so its hosts tell whether the cluster hibernates. A blank host cannot.
  const claimed = hosts.filter((host) => host?.claim !== undefined);
  if (claimed.length > 0) return claimed.some((host) => host?.sleep !== "awake");
  if (!hosts.includes(undefined)) return false;
  // One worker may have been left out of the hibernation, but hardly all of them.
  const workers = workerNodes(spec).map(({ name }) => facts.get(name));
  return workers.length === 0 || workers.some((host) => !host?.claim || host.sleep !== "awake");
}

/** Pulumi deletes last, and a node cannot leave a cluster that has stopped by then. */
export function refuseRemovalWhileHibernating(spec: Spec, facts: FactsByNode): Problem[] {
  const listed = [...spec.nodes, ...spec.lostNodes].map(({ name }) => name);
  const leaving = [...rosteredNodes(facts)].filter((name) => !listed.includes(name));
  if (!spec.hibernated || leaving.length === 0) return [];
  const message = `${leaving.join(", ")} cannot leave in the run that stops the cluster. Run pulumi up without hibernated first.`;
  return [problemAt(["hibernated"], message)];
}

/** `stored` and `now` are results of `settingsText`. */
export function checkEditsWhileHibernated(stored: string, now: string): Problem[] {
  const [before, after] = [stored, now].map((text) => JSON.parse(text) as Digests);
  return Object.keys({ ...before, ...after })
    .filter((key) => before?.[key] !== after?.[key])
    .map((key) =>
      problemAt(
        [key],
        key === "restore"
          ? "cannot change while the cluster hibernates, except for a new request with the hosts on. Power them on, or set it back."
          : "cannot change while the cluster hibernates. Set it back, or set hibernated to false in the same edit.",
      ),
    );
}
