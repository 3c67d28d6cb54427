// Pulumi tells a program which top-level keys hold an encrypted value, but not where in them it is.
import {
  findExposedSecrets,
  fromJsonText,
  isMap,
  namespace,
  type Path,
  type Problem,
  problemAt,
  staysSecret,
} from "../components/spec/index.ts";
import type { MaskedConfig } from "./masked-config.ts";

const mask = "[secret]";

/**
 * In a section with an encrypted value, each value must be one that stays secret, or stand as plain text in Pulumi's
 * masked listing. So a listing that fails, or is of another file, lets no secret through.
 */
export function checkEncryptedValues(
  config: Readonly<Record<string, string>>,
  secretKeys: readonly string[],
  list: () => MaskedConfig,
): Problem[] {
  const sections = secretKeys
    .filter((key) => key.startsWith(`${namespace}:`))
    .map((key) => ({ key: key.slice(namespace.length + 1), value: fromJsonText(config[key]) }))
    .filter(({ key, value }) => [...findSuspects(value, undefined, [key])].length > 0);
  if (sections.length === 0) return [];

  const { values, fault = "pulumi config shows other values than this run has" } = list();
  return sections.flatMap(({ key, value }) => {
    const suspects = [...findSuspects(value, values.get(key), [key])];
    if (suspects.every(({ isMasked }) => isMasked)) {
      return findExposedSecrets(suspects.map(({ path }) => path));
    }
    const message = `holds an encrypted value, and Keelson cannot tell whether it is one that stays secret: ${fault}. With --config-file, also set PULUMI_OPTION_CONFIG_FILE to that file's full path.`;
    return [problemAt([key], message)];
  });
}

interface Suspect {
  readonly path: Path;
  readonly isMasked: boolean;
}

/** What would not stay secret, and is not `listed` as plain text. */
function* findSuspects(value: unknown, listed: unknown, path: Path): Generator<Suspect> {
  const isMasked = listed === mask;
  if (!isMasked && (Array.isArray(value) || isMap(value))) {
    const parts = new Map<string, unknown>(Object.entries(listed ?? {}));
    for (const [key, item] of Object.entries<unknown>(value)) {
      const step = Array.isArray(value) ? Number(key) : key;
      yield* findSuspects(item, parts.get(key), [...path, step]);
    }
  } else if (value !== null && value !== listed && !staysSecret(path)) {
    yield { path, isMasked };
  }
}
