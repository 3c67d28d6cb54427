import { z } from "zod";
import { quote } from "../problems.ts";
import { refuser, section } from "./fields.ts";
import { kindOf } from "./issues.ts";
import { normaliseTimestamp } from "./timestamp.ts";

const fix = 'Use one line of at most 100 printable characters, as in "2030-01-31".';

/** Quotes around a date must not change the value, since a change reboots the cluster. */
const marker = z
  .union([z.string(), z.number()], { error: ({ input }) => `is ${kindOf(input)}. ${fix}` })
  .transform((value, context) => {
    const written = String(value).trim();
    return /^[^\p{C}\p{Zl}\p{Zp}]{1,100}$/u.test(written)
      ? (normaliseTimestamp(written) ?? written)
      : refuser(context)(`${quote(String(value))} is not allowed. ${fix}`);
  });

export const maintenance = section({
  rebootedAt: marker
    .optional()
    .describe(
      "Each new value drains and reboots every node in turn. Any line of up to 100 characters, usually a date or a time; it schedules nothing.",
    ),
});
