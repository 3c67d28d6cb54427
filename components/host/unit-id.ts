import type { NodeSpec } from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";

/** A command that has its place among the Units, but no driver. */
export type StepName =
  | "scripts"
  | "reboot"
  | "resume"
  | "restart"
  | `revocations${"-enforce" | ""}`
  | `restore${"-check" | "-stop" | "-data" | ""}`
  | `sleep${"-workloads" | "-controllers" | "-api" | ""}`;
export type UnitId = `${string}/${UnitName | StepName}`;

export const unitId = (node: NodeSpec, unit: UnitName | StepName): UnitId => `${node.name}/${unit}`;

/** What may run side by side. */
export const step = (nodes: readonly NodeSpec[], ...units: (UnitName | StepName)[]): UnitId[] =>
  nodes.flatMap((node) => units.map((unit) => unitId(node, unit)));

/** Puts each step after the one before, skipping Units that have their place. Returns the last. */
export function chain(order: Map<UnitId, UnitId[]>, first: UnitId[], steps: UnitId[][]): UnitId[] {
  let previous = first;
  for (const step of steps) {
    const units = step.filter((id) => !order.has(id));
    for (const id of units) order.set(id, previous);
    if (units.length > 0) previous = units;
  }
  return previous;
}
