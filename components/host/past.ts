import type { Resource } from "@pulumi/pulumi";
import type { Spec } from "../spec/index.ts";
import type { FactsByNode } from "./facts.ts";
import { declareMemory } from "./memory.ts";
import type { Past } from "./plan.ts";
import { hostsKnowTheRotation, rotationText } from "./rotation.ts";
import { checkEditsInSleep, type Digests, mayBeAsleep, sleepText } from "./sleep.ts";

export interface PastArgs {
  readonly spec: Spec;
  readonly digests: Digests;
  readonly facts: Promise<FactsByNode>;
  /** Fails if the run is refused. */
  readonly approval: Promise<unknown>;
  /** All that a run does before it stops the cluster. */
  readonly bedtime: Promise<Resource[]>;
}

/** What the state remembers for hosts that are off, blank or out of reach. */
export function declarePast(
  name: string,
  { spec, digests, facts, approval, bedtime }: PastArgs,
  parent: Resource,
): { past: Promise<Past>; sleepRecord: Resource[] } {
  const stages = rotationText(spec);
  const rotation = declareMemory(
    `${name}/rotation`,
    {
      isRead: facts.then((facts) => !hostsKnowTheRotation(facts)),
      value: stages,
      initial: stages,
      writtenAfter: approval.then(() => []),
    },
    parent,
  );
  const isRead = facts.then((facts) => mayBeAsleep(spec, facts));
  const edits = sleepText(digests);
  // It leaves the state at the end of the run that wakes the cluster.
  const sleep = spec.hibernated
    ? declareMemory(
        `${name}/sleep`,
        { isRead, value: edits, initial: "", writtenAfter: bedtime, isSecret: true },
        parent,
      )
    : undefined;

  const past = Promise.all([rotation.text, isRead, sleep?.text]).then(
    ([rotation, isRead, atBedtime]) => ({
      rotation,
      editsInSleep: isRead && atBedtime ? checkEditsInSleep(atBedtime, edits) : undefined,
    }),
  );
  return { past, sleepRecord: sleep ? [sleep.resource] : [] };
}
