import { distance } from "fastest-levenshtein";
import { fromJsonText, type Path } from "./json.ts";
import { parseSpec } from "./parse.ts";
import { formatPath, type Problem, problemAt, SpecError } from "./problems.ts";
import type { Spec } from "./resolve.ts";
import { staysSecret } from "./secret-paths.ts";

export const namespace = "keelson";
const exposure = "is encrypted, but the state would hold it as plain text.";

/** Takes the paths of the encrypted values. Pulumi would mask these in a preview, but not in the state. */
export function findExposedSecrets(encrypted: readonly Path[]): Problem[] {
  return encrypted
    .filter((path) => !staysSecret(path))
    .map((path) => {
      const fix =
        path[0] === "addons"
          ? "Move it to addonSecrets; see docs/addons.md."
          : `If it is no secret, set it again with \`pulumi config set --plaintext --path '${formatPath(path)}'\`; docs/configuration.md lists the keys that stay secret.`;
      return problemAt(path, `${exposure} ${fix}`);
    });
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
    if (!(error instanceof SpecError)) throw error;
    // A secret under a misspelt key must not be told to become plain text.
    const unknown = error.problems.filter(({ message }) => message.startsWith("unknown key"));
    const isMisspelt = ({ path, message }: Problem): boolean =>
      message.startsWith(exposure) &&
      unknown.some(
        (key) => path.startsWith(key.path) && /^([.[]|$)/.test(path.slice(key.path.length)),
      );
    throw new SpecError([...problems.filter((each) => !isMisspelt(each)), ...error.problems]);
  }
  throw new SpecError(problems);
}
