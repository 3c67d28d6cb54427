// All text from a preview goes through here. Inside code, GitHub reads no markup and no @mention.
import { plural } from "../text.ts";

const maxLineLength = 600;
const maxNames = 8;

/** One bounded line, in which nothing is invisible or turns the text around. */
function visible(text: string, length = maxLineLength): string {
  const short = text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
  return short.replace(
    /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`,
  );
}

/** More backticks than the text has in a row. */
function ticksAround(text: string, least: number): string {
  const runs = (text.match(/`+/g) ?? []).map(({ length }) => length + 1);
  return "`".repeat(runs.reduce((a, b) => Math.max(a, b), least));
}

export function code(text: string, length?: number): string {
  const line = visible(text, length).trim() || " ";
  const ticks = ticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

/** For where Markdown is not read. */
export function htmlCode(text: string): string {
  const escaped = visible(text).replace(/[&<>"'`@]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<code>${escaped}</code>`;
}

export function fenced(language: string, lines: readonly string[], length: number): string {
  const kept: string[] = [];
  let room = length;
  for (const line of lines) {
    const text = visible(line);
    room -= text.length + 1;
    if (room < 0) break;
    kept.push(text);
  }
  const rest = lines.length - kept.length;
  const body = [...kept, ...(rest > 0 ? [`… and ${plural(rest, "more line")}`] : [])].join("\n");
  const fence = ticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

export function folded(title: string, body: string): string {
  return `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

export const allNames = (all: readonly string[]): string => names(all, code, Infinity);

export function names(all: readonly string[], mark = code, most = maxNames): string {
  const shown = all.slice(0, most).map((name) => mark(name));
  return shown.join(", ") + (all.length > most ? ` and ${all.length - most} more` : "");
}
