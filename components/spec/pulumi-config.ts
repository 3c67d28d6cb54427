import { distance } from "fastest-levenshtein";
import { fromJsonText } from "./json.ts";
import { parseSpec } from "./parse.ts";
import { type Problem, SpecError } from "./problems.ts";
import type { Spec } from "./resolve.ts";

export const namespace = "keelson";

/** Pulumi tells a program only which sections hold a secure value, not where in them it is. */
export function findExposedSecrets(secretKeys: readonly string[]): Problem[] {
  const message =
    "holds a secure value, which previews would show. Move it to addonSecrets; see docs/addons.md.";
  return secretKeys.includes(`${namespace}:addons`) ? [{ path: "addons", message }] : [];
}

/**
 * Takes configuration as Pulumi hands it to a program: `namespace:key` to text, which is JSON for
 * maps and lists. Problems found `earlier` are thrown together with the spec's own.
 */
export function parsePulumiConfig(
  config: Readonly<Record<string, string>>,
  earlier: readonly Problem[] = [],
): Spec {
  const problems = [...earlier];
  const input = new Map<string, unknown>();
  for (const [fullKey, value] of Object.entries(config)) {
    const [, owner = "", key = ""] = /^([^:]*):(?:config:)?(.*)$/s.exec(fullKey) ?? [];
    if (owner === namespace) {
      input.set(key, fromJsonText(value));
    } else if (distance(owner.toLowerCase(), namespace) <= 2) {
      const message = `is in another namespace, so it would be ignored. Did you mean ${namespace}:${key}?`;
      problems.push({ path: fullKey, message });
    }
  }
  try {
    const spec = parseSpec(Object.fromEntries(input));
    if (problems.length === 0) return spec;
  } catch (error) {
    throw error instanceof SpecError ? new SpecError([...problems, ...error.problems]) : error;
  }
  throw new SpecError(problems);
}
