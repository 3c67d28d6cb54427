// Tells the words that a template has made up from those that it has copied.
import type { JsonObject } from "../../../spec/index.ts";
import type { ChartFiles } from "../hooks/chart-files.ts";

export function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Returns the words of a text that come from neither the chart's files nor its open settings. */
export function madeUpWords(files: ChartFiles, settings: JsonObject): (text: string) => string[] {
  const open = [...files.values(), ...textsIn(settings), JSON.stringify(settings)].join("\n");
  const known = new Set(runsOf(open));
  // A template may cut a name short.
  const isCopied = (run: string): boolean => known.has(run) || open.includes(run);
  return (text) =>
    text.split(/\/\/|[\s"'`\\=:@,;&?()[\]{}<>]+/).filter((word) => !runsOf(word).every(isCopied));
}

const runsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
