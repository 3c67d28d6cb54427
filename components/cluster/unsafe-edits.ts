// The edits that neither a restart nor a drain can apply to a node that has joined.
import type { FactsByNode } from "../engine/survey/facts.ts";
import type { Files } from "../engine/unit/file-set.ts";
import type { NodeSpec, Problem, Spec } from "../spec/index.ts";
import { hasJoined } from "./founding.ts";

export interface Edit {
  readonly path: string;
  readonly from: string;
  readonly to: string;
  /** What would break, and the way to the new value. */
  readonly advice: string;
}

/** `editsOf` compares the stack file with the files that a node last applied. */
export function checkUnsafeEdits(
  spec: Spec,
  facts: FactsByNode,
  editsOf: (spec: Spec, node: NodeSpec, applied: Files) => Edit[],
): Problem[] {
  const edits = spec.nodes.flatMap((node) => {
    const host = facts.get(node.name);
    if (!host?.appliedFiles || !hasJoined(host)) return [];
    return editsOf(spec, node, host.appliedFiles)
      .filter(({ from, to }) => from !== to)
      .map((edit) => ({ ...edit, node: node.name }));
  });
  return [...Map.groupBy(edits, ({ path }) => path).values()].flatMap((same) =>
    same.slice(0, 1).map(({ path, from, to, advice, node }) => {
      const where = same.length > 1 ? `${node} and ${same.length - 1} more` : node;
      const change = `from ${from || "unset"} to ${to || "unset"} on ${where}`;
      return { path, message: `cannot change ${change}: ${advice}` };
    }),
  );
}
