import { z } from "zod";
import { quote } from "../problems.ts";
import { type Refuse, text } from "./fields.ts";

function parseSeconds(duration: string): number | undefined {
  const parts = /^(?=.)(?:(\d+) ?d)?(?:(\d+) ?h)?(?:(\d+) ?m)?(?:(\d+) ?s)?$/.exec(duration);
  if (!parts) return undefined;
  const [, days = 0, hours = 0, minutes = 0, seconds = 0] = parts;
  return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
}

/** A duration in d, h, m and s, which `read` checks and resolves. */
export function durationAs<T>(
  examples: string,
  read: (seconds: number, quoted: string, refuse: Refuse) => T,
): z.ZodType<T, string> {
  const fault = `is not a duration. Write it with units, as in ${examples}.`;
  return z.string({ error: fault }).pipe(
    text((written, refuse) => {
      const seconds = parseSeconds(written.trim());
      const quoted = quote(written);
      return seconds === undefined ? refuse(`${quoted} ${fault}`) : read(seconds, quoted, refuse);
    }),
  );
}

function between<T>(least: string, most: string, resolve: (seconds: number) => T): z.ZodType<T> {
  const [shortest = 0, longest = 0] = [least, most].map(parseSeconds);
  return durationAs("30s, 10m or 1h30m", (seconds, quoted, refuse) =>
    seconds >= shortest && seconds <= longest
      ? resolve(seconds)
      : refuse(`${quoted} is not allowed. Use ${least} to ${most}.`),
  );
}

/** Resolves to seconds, as in "90s", so that another spelling restarts nothing. */
export function duration(least: string, most: string): z.ZodType<string> {
  return between(least, most, (seconds) => `${seconds}s`);
}

export function durationInSeconds(least: string, most: string): z.ZodType<number> {
  return between(least, most, (seconds) => seconds);
}
