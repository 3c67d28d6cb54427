import { type NodeSpec, quote, type Spec } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";

/** Those that `--node` names, or else all. */
export function chooseNodes({ nodes }: Spec, wanted: readonly string[] | undefined): NodeSpec[] {
  const names = nodes.map(({ name }) => name);
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Failure(
      `--node: ${quote(unknown)} is not a living node. Use one of ${names.join(", ")}.`,
    );
  }
  return nodes.filter(({ name }) => wanted?.includes(name) ?? true);
}
