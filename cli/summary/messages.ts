import { stripVTControlCharacters } from "node:util";
import type { Preview } from "./preview.ts";
import { redactMessage } from "./redact.ts";

/** A preview's diagnostics, by what they mean to a reviewer. */
export interface Messages {
  readonly refusals: readonly string[];
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
  /** Hosts that were not surveyed, so that their refusals, drift and health are unknown. */
  readonly unchecked: readonly Absence[];
  /** Workers that are set aside, whose changes wait for a later run. */
  readonly deferred: readonly Absence[];
}

export interface Absence {
  readonly node: string;
  readonly reason: string;
}

const refusal = /^(Refused;|The stack's configuration has problems:)/;
const unchecked = /^Not checked for /;
const deferred = /^The changes to these workers wait /;
/** Warnings about the machine that ran the preview, or repeated for each Kubernetes object. */
const noise =
  /^(using pulumi-\S+ from \$PATH|A new version of Pulumi|The provider for this resource has inputs that are not known)/;
/** Errors that Pulumi adds after the one with the cause. */
const followUpError =
  /^(preview failed|an unhandled error occurred: Program exited with non-zero exit code: \d+)$/;

export function messagesOf({ diagnostics }: Pick<Preview, "diagnostics">): Messages {
  const textsOf = (level: string): string[] => {
    const ofLevel = diagnostics.filter(({ severity }) => severity === level);
    return [...new Set(ofLevel.map(({ message }) => tidy(message)))];
  };
  const [errors, warnings] = [textsOf("error"), textsOf("warning")];
  const refusals = problemsUnder(refusal, errors);
  // A program that crashes at its start says why on standard error alone.
  const stderr = errors.length > 0 ? [textsOf("info#err").join("\n")].filter(Boolean) : [];
  const absences = (lead: RegExp): Absence[] =>
    problemsUnder(lead, warnings).map((line) => {
      const [, node = "", reason = line] = /^nodes\.([^\s.:]+)\S*: (.*)/.exec(line) ?? [];
      return { node, reason };
    });
  return {
    refusals,
    errors:
      refusals.length > 0
        ? errors.filter((text) => !refusal.test(text) && !followUpError.test(text))
        : [...errors, ...stderr],
    warnings: [
      ...warnings
        .filter((text) => ![noise, unchecked, deferred].some((lead) => lead.test(text)))
        .flatMap(linesOf),
      ...textsOf("info").filter((text) => text.startsWith("The cluster hibernates")),
    ],
    unchecked: absences(unchecked),
    deferred: absences(deferred),
  };
}

const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");

function tidy(message: string): string {
  return redactMessage(stripVTControlCharacters(message))
    .replace(/^(warning|error): /, "")
    .trim();
}

/** Keelson writes a leading line, and then one line for each problem. */
function problemsUnder(lead: RegExp, texts: readonly string[]): string[] {
  return texts
    .filter((text) => lead.test(text))
    .map(linesOf)
    .flatMap((lines) => (lines.length > 1 ? lines.slice(1) : lines));
}
