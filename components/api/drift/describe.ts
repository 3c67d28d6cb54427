import type { Drift, Finding } from "./survey.ts";
import { nameOf } from "./survey.ts";

const fewOf = (all: readonly string[]): string =>
  all.slice(0, 3).join(", ") + (all.length > 3 ? ` and ${all.length - 3} more` : "");

/** Ends a sentence about the object. */
export function describeChange({ change, fields }: Pick<Drift, "change" | "fields">): string {
  return change === "deleted" ? "was deleted" : `was edited (${fewOf(fields)})`;
}

export const describeDrift = (drift: Drift): string =>
  `${drift.kind} ${drift.name} ${describeChange(drift)}`;

/** A sentence, without its full stop, for each reason why objects could not be compared. */
export function describeUnknown(findings: readonly Finding[]): string[] {
  return [...Map.groupBy(findings, ({ unknown }) => unknown)].flatMap(([reason, same]) => {
    if (reason === undefined) return [];
    const names = same.map(({ applied }) => `${applied.accepted.kind} ${nameOf(applied)}`);
    const subject = same.length === findings.length ? "the API objects" : fewOf(names);
    return [`drift of ${subject} was not checked, since ${reason}`];
  });
}
