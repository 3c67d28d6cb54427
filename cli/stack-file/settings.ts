import {
  type JsonObject,
  type JsonValue,
  namespace,
  problemAt,
} from "../../components/spec/index.ts";
import { qualifyKey } from "./project-config.ts";
import type { YamlMap } from "./yaml-syntax.ts";
import type { ValueReader } from "./yaml-values.ts";

/** Splits a stack file's `config:` into Keelson's values, by key, and the keys of others. */
export function readSettings(
  written: YamlMap,
  project: string,
  reader: ValueReader,
): { settings: JsonObject; foreignKeys: string[] } {
  const settings = new Map<string, JsonValue>();
  const foreignKeys: string[] = [];
  for (const [writtenKey, node] of written) {
    const fullKey = qualifyKey(writtenKey, project);
    if (!fullKey.startsWith(`${namespace}:`)) {
      foreignKeys.push(fullKey);
      continue;
    }
    const key = fullKey.slice(namespace.length + 1);
    if (settings.has(key)) {
      const message = `is written both with and without "${namespace}:", and Pulumi would drop one. Join them.`;
      reader.problems.push(problemAt([key], message));
    }
    // Pulumi hands on an empty section as "".
    settings.set(key, reader.read(node, [key]) ?? "");
  }
  return { settings: Object.fromEntries(settings), foreignKeys };
}

/** As Pulumi hands it to a program. Foreign keys are there for the check of their spelling. */
export function toPulumiConfig(
  settings: JsonObject,
  foreignKeys: readonly string[],
): Record<string, string> {
  const textOf = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value);
  return Object.fromEntries([
    ...foreignKeys.map((key) => [key, ""] as const),
    ...Object.entries(settings).map(
      ([key, value]) => [`${namespace}:${key}`, textOf(value)] as const,
    ),
  ]);
}
