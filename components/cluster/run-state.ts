import type { Plan } from "../engine/rollout/plan.ts";
import type { FactsByNode } from "../engine/survey/facts.ts";
import type { Spec } from "../spec/index.ts";
import { isFounded } from "./founding.ts";
import { type Restoration, restorationOf } from "./restoration.ts";

/** The cluster as a run finds it. */
export interface RunState {
  readonly facts: FactsByNode;
  readonly isFounded: boolean;
  /** The cluster hibernates already, so every change waits. */
  readonly isAsleep: boolean;
  readonly restoration: Restoration | undefined;
}

export function runStateOf(spec: Spec, { facts, isPaused }: Plan): RunState {
  const restoration = restorationOf(spec, facts);
  return { facts, isFounded: isFounded(facts), isAsleep: isPaused, restoration };
}
