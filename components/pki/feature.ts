import type { Feature } from "../engine/feature.ts";
import { filesByUnit } from "./distribution.ts";
import { checkExpiry, expiryWarnings } from "./host-expiry.ts";

declare module "../engine/survey/facts.ts" {
  interface Facts {
    /** When the host's certificates expire, by path. */
    readonly expiries: ReadonlyMap<string, Date>;
    /** What survey.sh says of each Unit and each key under `rotation`. */
    readonly trustedKeys?: readonly (readonly [unit: string, key: string, text: string])[];
  }
}

/** The stack declares `Pki` itself, since most other components take values from it. */
export const certificates: Feature = {
  name: "certificates",
  survey: ["pki/survey.sh"],
  stateFiles: (spec, node) =>
    Object.entries(filesByUnit(spec, node)).flatMap(([unit, files]) =>
      files.map(({ path }) => ({ unit, path })),
    ),

  facts: ({ rows }) => ({
    expiries: new Map(rows("expiry").map(([path, end]) => [path, new Date(Number(end) * 1000)])),
    trustedKeys: rows("trusted-keys"),
  }),
  check: (spec, facts) => checkExpiry(spec, facts, new Date()),
  announce: (spec, facts) => expiryWarnings(spec, facts, new Date()),
};
