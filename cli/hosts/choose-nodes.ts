import { type NodeSpec, quote } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";

/** The nodes that `--node` names, or else all nodes. */
export function chooseNodes(
  nodes: readonly NodeSpec[],
  wanted: readonly string[] | undefined,
  noun = "node",
): NodeSpec[] {
  const names = nodes.map(({ name }) => name);
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Failure(
      `--node: ${quote(unknown)} is not a living ${noun}. Use one of ${names.join(", ")}.`,
    );
  }
  return nodes.filter(({ name }) => wanted?.includes(name) ?? true);
}
