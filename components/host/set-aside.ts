// Which nodes a run goes on without.
import { type Problem, rotatingKeys, type Spec, workerNodes } from "../spec/index.ts";
import type { FactsByNode } from "./facts.ts";
import { hasSeenTheApi } from "./founding.ts";
import { votersOf } from "./membership.ts";
import type { Verdicts } from "./plan.ts";
import { restorationOf } from "./restoration.ts";
import { isRotating } from "./rotation.ts";

export interface SetAside {
  /** The nodes that get nothing. */
  readonly deferred: ReadonlySet<string>;
  /** Those of them that need attention, and why. */
  readonly waiting: ReadonlyMap<string, readonly Problem[]>;
  /** What the workers with faults say of themselves. */
  readonly unverified: FactsByNode;
}

/** `facts` are those of the hosts that the run can believe. */
export function setAside(
  spec: Spec,
  verdicts: Verdicts,
  facts: FactsByNode,
  isAsleep: boolean,
): SetAside {
  const unverified = new Map(
    [...verdicts].flatMap(([name, { unverifiedFacts: host }]) => (host ? [[name, host]] : [])),
  );
  // No node can be added while the cluster hibernates.
  const dispensable = isAsleep
    ? workerNodes(spec).map(({ name }) => name)
    : dispensableWorkers(spec, facts, unverified);
  const troubled = dispensable.flatMap((name) => {
    const { faults = [], absence } = verdicts.get(name) ?? {};
    const problems = absence?.isUnreachable && !isAsleep ? [absence.problem] : faults;
    return problems.length > 0 ? [[name, problems] as const] : [];
  });
  const off = isAsleep ? [...verdicts].filter(([, { absence }]) => absence !== undefined) : [];
  const hasStopped = (name: string): boolean =>
    isAsleep && unverified.get(name)?.sleep === "asleep";
  return {
    deferred: new Set([...troubled, ...off].map(([name]) => name)),
    waiting: new Map(troubled.filter(([name]) => !hasStopped(name))),
    unverified,
  };
}

/** A worker that has never joined is no worker to wait for: its address may be wrong. */
function dispensableWorkers(spec: Spec, facts: FactsByNode, unverified: FactsByNode): string[] {
  // A stage of a rotation is for every node or for none.
  const everyone = new Map([...facts, ...unverified]);
  if (rotatingKeys.some((key) => isRotating(spec, everyone, key))) return [];
  const joined = new Set([...facts.values()].flatMap(({ rostered }) => rostered));
  // A control plane that is restored on blank hosts remembers nobody.
  if (restorationOf(spec, facts) !== undefined) {
    for (const [name, host] of unverified) if (hasSeenTheApi(host)) joined.add(name);
  }
  // Such a node's role was edited, and going on would take its member out of etcd.
  const voters = votersOf(facts).map(({ address }) => address);
  return workerNodes(spec)
    .filter(({ name, address }) => joined.has(name) && !voters.includes(address))
    .map(({ name }) => name);
}

export function pendingNodesOf({ waiting }: SetAside): Record<string, string> {
  return Object.fromEntries(
    [...waiting].map(([name, problems]) => [
      name,
      problems.map(({ message }) => message).join(" "),
    ]),
  );
}
