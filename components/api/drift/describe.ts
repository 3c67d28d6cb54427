import { firstOf } from "../../spec/index.ts";
import { describe } from "../../workload/api-object.ts";
import type { Drift, Finding } from "./survey.ts";

/** Ends a sentence about the object. */
export function describeChange({ change, fields }: Pick<Drift, "change" | "fields">): string {
  return change === "deleted" ? "was deleted" : `was edited (${firstOf(fields)})`;
}

export const describeDrift = (drift: Drift): string =>
  `${drift.kind} ${drift.name} ${describeChange(drift)}`;

/** A sentence, without its full stop, for each reason why objects could not be compared. */
export function describeUnknown(findings: readonly Finding[]): string[] {
  return [...Map.groupBy(findings, ({ unknown }) => unknown)].flatMap(([reason, same]) => {
    if (reason === undefined) return [];
    const names = same.map(({ applied }) => describe(applied.accepted));
    const subject = same.length === findings.length ? "the API objects" : firstOf(names);
    return [`drift of ${subject} was not checked, since ${reason}`];
  });
}
