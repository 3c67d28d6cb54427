// Keeps secret values out of what is quoted from logs, templates' errors and the API.
import { hash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { isMap } from "../../../spec/index.ts";
import { madeUpWords, textsIn } from "../secrecy/texts.ts";
import type { ChartFiles } from "./chart-files.ts";
import type { Release } from "./release.ts";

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

/** A template can make anything of a secret, so these are all the words that it has not copied. */
export function wordsFromSecrets(
  objects: readonly unknown[],
  files: ChartFiles,
  { secrets, openSettings }: Release,
): string[] {
  if (secrets.length === 0) return [];
  const text = [...new Set([...textsIn(objects), ...valuesOfSecrets(objects)])].join("\n");
  const words = new Set(madeUpWords(files, openSettings)(text));
  return [...words].filter(({ length }) => length >= shortestSecret);
}

/** The forms that a program may give a secret. */
function encodingsOf(secret: string): string[] {
  // Line by line, since a template may indent them.
  const lines = secret.split("\n").map((line) => line.trim());
  const quoted = lines.flatMap((line) => [
    JSON.stringify(line).slice(1, -1),
    line.replaceAll("'", "''"),
  ]);
  const bytes = Buffer.from(secret);
  // Within a longer text, the characters at both ends also depend on its neighbours.
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [
    ...[...lines, ...quoted, ...embedded, bytes.toString("base64"), bytes.toString("hex")],
    ...["md5", "sha1", "sha256", "sha512"].map((algorithm) => hash(algorithm, bytes)),
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ];
  const isLong = secret.length >= shortestSecret;
  const cased = isLong ? forms.flatMap((form) => [form.toUpperCase(), form.toLowerCase()]) : [];
  // A line such as "}" of a secret file tells nothing.
  const shortest = Math.min(shortestSecret, secret.trim().length);
  return [...forms, ...cased].filter(({ length }) => length >= shortest);
}

export function redact(text: string, secrets: readonly string[]): string {
  const plain = stripVTControlCharacters(text);
  const encodings = secrets.filter((secret) => secret.trim()).flatMap(encodingsOf);
  // By place, since secrets may overlap each other or the word that replaces them.
  const isHidden = new Uint8Array(plain.length);
  for (const encoding of new Set(encodings.filter(Boolean))) {
    for (let at = plain.indexOf(encoding); at >= 0; at = plain.indexOf(encoding, at + 1)) {
      isHidden.fill(1, at, at + encoding.length);
    }
  }
  return plain.replace(/[^]/g, (character, at: number) => {
    if (!isHidden[at]) return character;
    return isHidden[at - 1] ? "" : "[secret]";
  });
}
