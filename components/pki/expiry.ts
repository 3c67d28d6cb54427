import { authorityKeys, type Problem, problemAt, type Spec } from "../spec/index.ts";
import type { AuthorityName } from "./catalog.ts";

const hoursInAYear = 8760;

/** Warns once a CA that Keelson made has less than a year left, or a new leaf would outlive it. */
export function expiryWarning(spec: Spec, name: AuthorityName, end: Date, now: Date): Problem[] {
  const hoursLeft = (end.getTime() - now.getTime()) / 3_600_000;
  if (hoursLeft >= Math.max(spec.pki.leafValidityHours, hoursInAYear)) return [];
  const { generation, stage } = spec.rotation[authorityKeys[name]];
  const fix =
    stage === "retire"
      ? `Rotate it: set { generation: ${generation + 1}, stage: trust }.`
      : "Go on with its rotation.";
  const message = `the CA expires at ${end.toISOString()}, and all that it signed stops working then. ${fix}`;
  return [problemAt(["rotation", authorityKeys[name]], message)];
}
