import { z } from "zod";
import { quote } from "../problems.ts";
import { refuser } from "./fields.ts";
import { kindOf } from "./issues.ts";
import { normaliseTimestamp } from "./timestamp.ts";

const fix = 'Use one line of at most 100 printable characters, as in "2030-01-31".';

/** Each new value triggers an operation once, so quotes around a date must not change the value. */
export const marker = z
  .union([z.string(), z.number()], {
    error: ({ input }) => `is ${input === undefined ? "missing" : kindOf(input)}. ${fix}`,
  })
  .transform((value, context) => {
    const written = String(value).trim();
    return /^[^\p{C}\p{Zl}\p{Zp}]{1,100}$/u.test(written)
      ? (normaliseTimestamp(written) ?? written)
      : refuser(context)(`${quote(String(value))} is not allowed. ${fix}`);
  });
