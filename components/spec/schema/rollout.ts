import { z } from "zod";
import { quote } from "../problems.ts";
import { duration } from "./duration.ts";
import { onOrOff, refuser, section } from "./fields.ts";
import { kindOf } from "./issues.ts";

const fix = 'Use a whole number from 1 to 1000, or a percentage from "1%" to "100%".';

const countOrShare = z
  .union([z.number(), z.string()], { error: ({ input }) => `is ${kindOf(input)}. ${fix}` })
  .transform((written, context): number | `${number}%` => {
    const [, digits, percent] = /^([1-9]\d*)( ?%)?$/.exec(String(written).trim()) ?? [];
    const amount = Number(digits);
    if (amount <= (percent ? 100 : 1000)) return percent ? `${amount}%` : amount;
    const shown = typeof written === "string" ? quote(written) : written;
    return refuser(context)(`${shown} is not allowed. ${fix}`);
  });

export const rollout = section({
  maxUnavailable: countOrShare
    .prefault("10%")
    .describe(
      "How many workers change at once, after the first has gone alone: 1 to 1000, or 1% to 100% of the living workers, rounded down but at least 1.",
    ),
  drainTimeout: duration("5s", "2h")
    .prefault("5m")
    .describe("How long a node's drain may take: 5s to 2h."),
  ignoreDisruptionBudgets: onOrOff
    .prefault(false)
    .describe(
      "Whether pods that a disruption budget still holds at the deadline are deleted. Otherwise the run fails.",
    ),
});
