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

/** The config as a program gets it. Other namespaces' keys are included for the spelling check. */
export function toPulumiConfig(
  settings: JsonObject,
  foreignKeys: readonly string[],
): Record<string, string> {
  const config = Object.fromEntries(foreignKeys.map((key) => [key, ""]));
  for (const [key, value] of Object.entries(settings)) {
    config[`${namespace}:${key}`] = typeof value === "string" ? value : JSON.stringify(value);
  }
  return config;
}
