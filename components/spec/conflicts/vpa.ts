import type { Draft } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";

export function* checkVpa({ vpa }: Draft): Generator<Problem> {
  const { enabled, removeCrds, evictionRateBurst = 1, evictionRateLimit } = vpa;
  if (enabled && removeCrds) {
    yield problemAt(
      ["vpa", "removeCrds"],
      "would delete the CRDs that the autoscaler needs. Remove it, or set vpa.enabled to false.",
    );
  }
  if (evictionRateBurst > 1 && evictionRateLimit !== undefined && evictionRateLimit <= 0) {
    yield problemAt(
      ["vpa", "evictionRateBurst"],
      "limits nothing without a rate. Set vpa.evictionRateLimit above 0, or remove it.",
    );
  }
}
