import type { NodeSpec } from "../../spec/index.ts";
import type { OrderInputs } from "./order-inputs.ts";
import type { UnitId } from "./unit-id.ts";

/** The commands that may run side by side. */
export type Turn = readonly UnitId[];

/** An order while it is worked out. */
export interface Rollout extends OrderInputs {
  /** For each command that has its place, the commands that must be done before it. */
  readonly order: Map<UnitId, Turn>;
  /** The workers, as they take a change. */
  readonly waves: readonly NodeSpec[][];
  /** The last hosts to get another release's scripts. A host checks those against the cluster, which must hold still until then. */
  readonly released: Turn;
}

/** Puts each turn after the one before, skipping commands that have their place. Returns the last. */
export function chain({ order }: Rollout, first: Turn, turns: readonly Turn[]): Turn {
  let previous = first;
  for (const turn of turns) {
    const ids = turn.filter((id) => !order.has(id));
    for (const id of ids) order.set(id, previous);
    if (ids.length > 0) previous = ids;
  }
  return previous;
}
