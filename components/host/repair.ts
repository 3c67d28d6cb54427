import type { Facts, UnitFacts } from "./facts.ts";

/** What a command would deliver, as far as that is public and known. */
export interface Wanted {
  readonly digest?: string;
  readonly fingerprint?: string;
}

/** Why a command must run although its inputs may be unchanged, if it must. */
export function repairReason(facts: Facts, name: string, wanted: Wanted = {}): string | undefined {
  const unit = facts.units.get(name);
  if (unit === undefined) return `${name} is not on the host`;
  if (unit.drift.length > 0) return unit.drift.join(", ");
  if (unit.ailment !== undefined) return `${name} ${unit.ailment}`;
  if (unit.unknown !== undefined) return `the health of ${name} is unknown: it ${unit.unknown}`;
  const goesBack = isRevert(unit, "digest", wanted) || isRevert(unit, "fingerprint", wanted);
  return goesBack ? `${name} goes back to earlier files` : undefined;
}

/**
 * The state can only hold what was once good. If that is what is wanted, and a killed run has since
 * applied something else, Pulumi alone would see nothing to do.
 */
function isRevert(unit: UnitFacts, key: keyof Wanted, { [key]: wanted }: Wanted): boolean {
  return wanted !== undefined && wanted !== unit[key] && unit.history.includes(wanted);
}

/** The same for the staged credentials, which a killed run may have replaced. */
export function restagingReason(facts: Facts, fingerprints: readonly string[]): string | undefined {
  const history = [...facts.units.values()].flatMap(({ history }) => history);
  const goesBack = fingerprints.some(
    (each) => !facts.staged.includes(each) && history.includes(each),
  );
  return (
    repairReason(facts, "credentials") ?? (goesBack ? "earlier credentials come back" : undefined)
  );
}
