import { stripVTControlCharacters } from "node:util";
import { maskMatches } from "./mask-matches.ts";
import { isLongBase64, secretPatterns } from "./secret-patterns.ts";

export const mask = "[secret]";

/** A shorter value would match unrelated text. */
const minSecretLength = 4;
/** A value of this length or more is masked inside other words too. */
export const distinctiveLength = 8;
const minLineLength = 16;
// A regular expression limits the length of a literal.
const maxLiteralLength = 200;

/** Masks known secret values, and whatever matches a secret pattern. */
export class Redactor {
  readonly #encodings = new Set<string>();
  readonly #patterns = [...secretPatterns];

  addSecrets(secrets: readonly string[]): void {
    const encodings = [...new Set(secrets.flatMap(encodingsOf))]
      // The patterns find long base64 anyway, and it would be slow to compile.
      .filter((encoding) => !this.#encodings.has(encoding) && !isLongBase64(encoding))
      // The first alternative that matches wins.
      .sort((a, b) => b.length - a.length);
    for (const encoding of encodings) this.#encodings.add(encoding);
    const long = encodings.filter(({ length }) => length >= distinctiveLength).map(escapeRegExp);
    const short = encodings.slice(long.length).map(escapeRegExp);
    if (long.length > 0) this.#patterns.push(new RegExp(long.join("|"), "g"));
    const shortWord = `(?<![A-Za-z\\d])(?:${short.join("|")})(?![A-Za-z\\d])`;
    if (short.length > 0) this.#patterns.push(new RegExp(shortWord, "g"));
  }

  redact(original: string): string {
    // Colours would split a secret, and other control characters could act on a terminal.
    const text = stripVTControlCharacters(original).replace(/[^\P{Cc}\t\n]/gu, "");
    return maskMatches(text, this.#patterns, () => mask);
  }
}

/** The forms in which a log may show a secret: plain, line by line, in JSON, a URL or base64. */
function encodingsOf(secret: string): string[] {
  const text = secret.trim().toWellFormed();
  if (text.length < minSecretLength || /^(true|false)$/.test(text)) return [];
  const lines = text.split("\n").map((line) => line.trim());
  const plain = [text, ...lines.filter(({ length }) => length >= minLineLength)];
  const forms = [
    ...plain,
    ...plain.map((each) => JSON.stringify(each).slice(1, -1)),
    ...(lines.length === 1 ? [encodeURIComponent(text)] : []),
    ...[secret, text].map((each) => Buffer.from(each).toString("base64").replace(/=+$/, "")),
  ];
  return [...new Set(forms)].flatMap(splitEvenly);
}

/** Splits evenly, since a short last part would match unrelated text. */
function splitEvenly(text: string): string[] {
  const count = Math.ceil(text.length / maxLiteralLength);
  const at = (part: number): number => Math.round((part * text.length) / count);
  return Array.from({ length: count }, (_, part) => text.slice(at(part), at(part + 1)));
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
