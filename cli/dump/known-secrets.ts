// The secret values that are redacted wherever they appear.
import { isUtf8 } from "node:buffer";
import { fromJsonText, isMap, type Spec, toRedactedJson } from "../../components/spec/index.ts";
import type { Settings } from "../pulumi/run.ts";
import { distinctiveLength, mask } from "./redactor.ts";
import { isSecretEntry } from "./secret-patterns.ts";

/** The keys that are secret by their meaning, even where the stack file has them in the clear. */
export function secretsOfSpec(spec: Spec): string[] {
  const masked: unknown = JSON.parse(toRedactedJson(spec));
  return [...maskedIn(spec, masked), ...textsIn(spec.backup.s3?.accessKeyId)];
}

/**
 * Whatever is encrypted. Pulumi's JSON marks only whole keys; its table, the `listing`, shows which
 * of a key's parts are meant. Without that, all of them are.
 */
export function secretsOfSettings(settings: Settings, listing: string): string[] {
  const rows = listing.split("\n").map((line) => /^(\S+) +(.*)$/.exec(line) ?? []);
  const shown = new Map(rows.map(([, key, text = ""]) => [key, fromJsonText(text.trim())]));
  return Object.entries(settings).flatMap(([key, { secret, value = "", objectValue }]) => {
    if (!secret) return [];
    // The table leaves out the project's own namespace.
    const masked = shown.get(key) ?? shown.get(key.replace(/^[^:]*:/, ""));
    return objectValue === undefined ? textsIn(value) : maskedIn(objectValue, masked);
  });
}

/** Takes the `data` of each Secret. */
export function secretsOfCluster(secrets: readonly Record<string, string>[]): string[] {
  return secrets.flatMap(Object.entries<string>).flatMap(([key, encoded]) => {
    const bytes = Buffer.from(encoded, "base64");
    const text = isUtf8(bytes) ? bytes.toString() : encoded;
    // A service account's token comes with the name of its namespace.
    if (key === "namespace") return [];
    return [text, ...passwordsIn(fromJsonText(text))].filter(
      (each) => each.length >= distinctiveLength || each !== text || isSecretEntry(key, text),
    );
  });
}

/** A short value is more likely a mode, as in AUTH=none. */
export function secretsOfPods(pods: readonly unknown[]): string[] {
  return passwordsIn(pods).filter(({ length }) => length >= distinctiveLength);
}

/** The values of fields and variables that are named like secrets. */
function passwordsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(passwordsIn);
  if (!isMap(value)) return [];
  const variable = typeof value.name === "string" ? [[value.name, value.value] as const] : [];
  return [...Object.entries(value), ...variable].flatMap(([key, item]) => {
    if (typeof item !== "string") return passwordsIn(item);
    return isSecretEntry(key, item) ? [item] : [];
  });
}

function maskedIn(value: unknown, masked: unknown): string[] {
  if (masked === mask || masked === undefined) return textsIn(value);
  if (typeof value !== "object" || value === null) return [];
  if (typeof masked !== "object" || masked === null) return textsIn(value);
  const parts = new Map<string, unknown>(Object.entries(masked));
  return Object.entries(value).flatMap(([key, item]) => maskedIn(item, parts.get(key)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "number") return [String(value)];
  if (typeof value === "string") {
    const parsed = fromJsonText(value);
    return typeof parsed === "object" ? [value, ...textsIn(parsed)] : [value];
  }
  if (typeof value !== "object" || value === null) return [];
  // Previews show these fields even of a secret object.
  const publicFields = "apiVersion" in value ? ["apiVersion", "kind", "metadata"] : [];
  return Object.entries(value).flatMap(([key, item]) =>
    publicFields.includes(key) ? [] : textsIn(item),
  );
}
