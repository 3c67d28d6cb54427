import { asMap, type Draft, livingNodes } from "../draft.ts";
import { isMap, type Path } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { nodeFields } from "../schema/nodes.ts";

export interface NodeValue {
  readonly node: string;
  readonly path: Path;
  readonly isWritten: boolean;
  /** Absent also if the schema refuses it. */
  readonly value: string | undefined;
}

/** What each living node says under one key. */
export function nodeValues(
  draft: Draft,
  key: "address" | "ipv6Address" | "providerId",
): NodeValue[] {
  const entries = asMap(draft.written.nodes);
  return livingNodes(draft)
    .map(({ name }) => [name, entries[name]] as const)
    .filter(([, entry]) => isMap(entry))
    .map(([node, entry]) => ({
      node,
      path: ["nodes", node, key],
      isWritten: !isBlank(asMap(entry)[key]),
      value: nodeFields[key].safeParse(asMap(entry)[key]).data,
    }));
}

export function* sharedValues(values: readonly NodeValue[], what: string): Generator<Problem> {
  const owners = new Map<string, string>();
  for (const { node, path, value } of values) {
    if (value === undefined) continue;
    const owner = owners.get(value);
    if (owner === undefined) owners.set(value, formatPath([node]));
    else
      yield problemAt(
        path,
        `${value} already belongs to ${owner}. Give each node its own ${what}.`,
      );
  }
}
