// Keeps secret values out of what is quoted from logs, templates' errors and the API.
import { stripVTControlCharacters } from "node:util";
import { isMap } from "../../spec/index.ts";
import { textsIn, tracesOf } from "../conceal.ts";

/** A Secret also holds ports and switches, and hiding each "1" would leave a log unreadable. */
const shortestSecret = 5;

/** The values of the Secrets among `objects`, which may be lists of them. */
export function valuesOfSecrets(objects: readonly unknown[]): string[] {
  return objects.filter(isMap).flatMap(({ kind, items, data, stringData }) => {
    if (kind === "SecretList" && Array.isArray(items)) {
      return valuesOfSecrets(items.map((item: object) => ({ ...item, kind: "Secret" })));
    }
    if (kind !== "Secret") return [];
    const decoded = textsIn(data).map((text) => Buffer.from(text, "base64").toString());
    return [...decoded, ...textsIn(stringData)].filter(({ length }) => length >= shortestSecret);
  });
}

export function redact(text: string, secrets: readonly string[]): string {
  const plain = stripVTControlCharacters(text);
  const traces = secrets.flatMap((secret) => {
    // A line such as "}" of a secret file tells nothing.
    const lines = tracesOf(secret).filter(
      ({ length }) => length >= Math.min(shortestSecret, secret.trim().length),
    );
    return [...lines, encodeURIComponent(secret.toWellFormed())];
  });
  // By place, since secrets may overlap each other or the word that replaces them.
  const isHidden = new Uint8Array(plain.length);
  for (const trace of new Set(traces.filter(Boolean))) {
    for (let at = plain.indexOf(trace); at >= 0; at = plain.indexOf(trace, at + 1)) {
      isHidden.fill(1, at, at + trace.length);
    }
  }
  return plain.replace(/[^]/g, (character, at: number) => {
    if (!isHidden[at]) return character;
    return isHidden[at - 1] ? "" : "[secret]";
  });
}
