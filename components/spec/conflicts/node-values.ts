import { type Draft, livingNodes } from "../draft.ts";
import { isMap, type Path, valueAt } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { nodeFields } from "../schema/nodes.ts";

interface NodeValue {
  readonly node: string;
  readonly path: Path;
  readonly isWritten: boolean;
  /** Undefined also if the schema refuses the value. */
  readonly value: string | undefined;
}

/** What each living node says under one key. */
export function nodeValues(
  draft: Draft,
  key: "address" | "ipv6Address" | "providerId",
): NodeValue[] {
  return livingNodes(draft).flatMap(({ name }) => {
    const entry = valueAt(draft.written.nodes, [name]);
    if (!isMap(entry)) return [];
    const value = nodeFields[key].safeParse(entry[key]).data;
    return [{ node: name, path: ["nodes", name, key], isWritten: !isBlank(entry[key]), value }];
  });
}

export function* sharedValues(values: readonly NodeValue[], what: string): Generator<Problem> {
  const byValue = Map.groupBy(values, ({ value }) => value);
  for (const { node, path, value } of values) {
    const owner = byValue.get(value)?.[0]?.node ?? node;
    if (value === undefined || owner === node) continue;
    const message = `${value} already belongs to ${formatPath([owner])}. Give each node its own ${what}.`;
    yield problemAt(path, message);
  }
}
