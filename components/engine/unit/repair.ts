import type { Facts, UnitFacts } from "../survey/facts.ts";

/** What a command would deliver, as far as that is public and known. */
export interface Wanted {
  readonly digest?: string;
  readonly fingerprint?: string;
}

/** Why a command runs although its inputs may be unchanged. Programs read the code, and people the text. */
export interface Reason {
  /** What the run does: one of the first four for a repair, and else what was asked for. */
  readonly code: "start" | "restart" | "reload" | "apply" | "request" | "reboot";
  readonly text: string;
}

export function repairReason(facts: Facts, name: string, wanted: Wanted = {}): Reason | undefined {
  const unit = facts.units.get(name);
  if (unit === undefined) return { code: "start", text: `${name} is not on the host` };
  if (unit.drift.length > 0) {
    return { code: repairOf(unit), text: unit.drift.map(({ text }) => text).join(", ") };
  }
  if (unit.unhealthyReason !== undefined)
    return { code: "start", text: `${name} ${unit.unhealthyReason}` };
  // A Unit of unknown health restarts, in its turn, unless it passes the check then.
  if (unit.unknown !== undefined) {
    return { code: "restart", text: `the health of ${name} is unknown: it ${unit.unknown}` };
  }
  const goesBack = isRevert(unit, "digest", wanted) || isRevert(unit, "fingerprint", wanted);
  return goesBack ? { code: "restart", text: `${name} goes back to earlier files` } : undefined;
}

function repairOf({ drift, unhealthyReason, unknown }: UnitFacts): Reason["code"] {
  if (unhealthyReason !== undefined) return "start";
  const effects = drift.map(({ effect }) => effect);
  if (unknown !== undefined || effects.includes("restart")) return "restart";
  return effects.includes("reload") ? "reload" : "apply";
}

/**
 * The state can only hold what was once good. If that is what is wanted, and a killed run has since
 * applied something else, Pulumi alone would see nothing to do.
 */
function isRevert(unit: UnitFacts, key: keyof Wanted, { [key]: wanted }: Wanted): boolean {
  return wanted !== undefined && wanted !== unit[key] && unit.history.includes(wanted);
}

/** The same for the staged credentials, which a killed run may have replaced. */
export function restagingReason(facts: Facts, fingerprints: readonly string[]): Reason | undefined {
  const history = [...facts.units.values()].flatMap(({ history }) => history);
  const goesBack = fingerprints.some(
    (each) => !facts.staged.includes(each) && history.includes(each),
  );
  const revert: Reason = { code: "apply", text: "earlier credentials come back" };
  return repairReason(facts, "credentials") ?? (goesBack ? revert : undefined);
}
