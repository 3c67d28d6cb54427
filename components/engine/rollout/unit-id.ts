import type { NodeSpec } from "../../spec/index.ts";

/** "NODE/NAME", of a Unit or a step. */
export type UnitId = `${string}/${string}`;

export const unitId = (node: NodeSpec, name: string): UnitId => `${node.name}/${name}`;

export const unitIds = (nodes: readonly NodeSpec[], ...names: string[]): UnitId[] =>
  nodes.flatMap((node) => names.map((name) => unitId(node, name)));
