import { type Document, parseAllDocuments, stringify } from "yaml";
import { isMap } from "../../components/spec/index.ts";
import { mask, type Redactor } from "./redactor.ts";
import { isSecretEntry } from "./secret-patterns.ts";

/** Bookkeeping, and the annotations in which tools keep a copy of the object. */
const dropped = /^managedFields$|last-applied|\/(original|applied)$/;

export function redactedYaml(objects: readonly unknown[], redactor: Redactor): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false };
  return objects.map((object) => stringify(redactValue(object, redactor), options)).join("---\n");
}

/** Invalid YAML cannot be searched field by field, so each `value` in it is masked. */
export function redactedManifest(text: string, redactor: Redactor): string {
  try {
    const documents: Document[] = parseAllDocuments(text, { logLevel: "silent" });
    if (documents.every(({ errors }) => errors.length === 0)) {
      const objects = documents.map((document) => document.toJS() as unknown);
      return redactedYaml(objects, redactor);
    }
  } catch {
    // An alias has no anchor.
  }
  return redactor.redact(text).replace(/(\bvalue["']?:).*/g, `$1 ${mask}`);
}

function redactValue(value: unknown, redactor: Redactor): unknown {
  if (typeof value === "string") return redactor.redact(value);
  if (Array.isArray(value)) {
    return value.map((item: unknown, index) =>
      isSecretArgument(value[index - 1], item) ? mask : redactValue(item, redactor),
    );
  }
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !dropped.test(key));
  return Object.fromEntries(
    entries.map(([key, item]) => [redactor.redact(key), redactField(value, key, item, redactor)]),
  );
}

function redactField(
  owner: Record<string, unknown>,
  key: string,
  item: unknown,
  redactor: Redactor,
): unknown {
  if (typeof item === "string" && isSecretEntry(key, item)) return mask;
  if (key === "binaryData" || (/^(data|stringData)$/.test(key) && isSecretStore(owner)))
    return mask;
  if (/^(env|httpHeaders)$/.test(key) && Array.isArray(item)) {
    return redactValue(item.map(withoutValue), redactor);
  }
  const hasKey = key === "data" && isMap(item) && "key" in item;
  return redactValue(hasKey ? { ...item, key: mask } : item, redactor);
}

/** Helm can keep its releases, with their values, in ConfigMaps. */
function isSecretStore({ kind, metadata }: Record<string, unknown>): boolean {
  const owner = isMap(metadata) && isMap(metadata.labels) && metadata.labels.owner;
  return kind === "Secret" || owner === "helm";
}

/** No name tells for sure that a variable is harmless, so only booleans and small numbers stay. */
function withoutValue(variable: unknown): unknown {
  if (!isMap(variable) || variable.value === undefined) return variable;
  const text = typeof variable.value === "string" ? variable.value : JSON.stringify(variable.value);
  const name = typeof variable.name === "string" ? variable.name : "";
  const stays = /^(true|false|\d{0,5})$/.test(text) && !isSecretEntry(name, text);
  return stays ? variable : { ...variable, value: mask };
}

function isSecretArgument(flag: unknown, word: unknown): boolean {
  if (typeof flag !== "string" || !/^-[\w.-]+$/.test(flag)) return false;
  if (typeof word !== "string" && typeof word !== "number") return false;
  return !String(word).startsWith("--") && isSecretEntry(flag, String(word));
}
