// Which nodes a run goes on without.
import { mapValues, type Problem, type Spec, workerNodes } from "../../spec/index.ts";
import type { Features } from "../feature.ts";
import type { FactsByNode } from "../survey/facts.ts";
import type { Pause, Survey } from "./plan.ts";

export interface SetAside {
  /** The nodes that get nothing. */
  readonly deferred: ReadonlySet<string>;
  /** Those of them that need attention, and why. */
  readonly waiting: ReadonlyMap<string, readonly Problem[]>;
  /** What the workers with faults say of themselves. */
  readonly unverified: FactsByNode;
}

export function setAside(
  run: { features: Features; spec: Spec } & Pick<Survey, "verdicts" | "facts">,
  pause: Pause | undefined,
): SetAside {
  const { features, spec, verdicts, facts } = run;
  const unverified = new Map(
    [...verdicts].flatMap(([name, { unverifiedFacts: host }]) => (host ? [[name, host]] : [])),
  );
  // A paused cluster takes no change that would need a worker.
  const required = new Set(
    pause ? [] : features.flatMap((each) => each.requiredWorkers?.(spec, facts, unverified) ?? []),
  );
  const dispensable = workerNodes(spec).filter((node) => !required.has(node));
  const troubled = dispensable.flatMap(({ name }) => {
    const { faults = [], absence } = verdicts.get(name) ?? {};
    const problems = absence?.isUnreachable && !pause ? [absence.problem] : faults;
    return problems.length > 0 ? [[name, problems] as const] : [];
  });
  const off = pause ? [...verdicts].filter(([, { absence }]) => absence !== undefined) : [];
  const hasStopped = (name: string): boolean => {
    const host = unverified.get(name);
    return host !== undefined && pause?.hasStopped(host) === true;
  };
  return {
    deferred: new Set([...troubled, ...off].map(([name]) => name)),
    waiting: new Map(troubled.filter(([name]) => !hasStopped(name))),
    unverified,
  };
}

export function pendingNodesOf({ waiting }: SetAside): Record<string, string> {
  return mapValues(Object.fromEntries(waiting), (all) =>
    all.map(({ message }) => message).join(" "),
  );
}
