import type { z } from "zod";
import { wholeNumber } from "./fields.ts";
import { sizeInBytes } from "./quantities.ts";

export interface Retention {
  readonly keep: number;
  readonly keepDaily: number;
  readonly keepWeekly: number;
  /** Bytes, or a share of the file system. 0 is no limit. */
  readonly maxSize: number | `${number}%`;
}

export interface RetentionDefaults extends Retention {
  readonly storage: string;
  readonly mostKept: number;
  readonly maxSizeInWords: string;
}

type Optional = "keep" | "maxSize";
type Fields = Record<Optional, z.ZodOptional<z.ZodType<number>>> &
  Record<"keepDaily" | "keepWeekly", z.ZodType<number>>;

export function retentionFields(defaults: RetentionDefaults): Fields {
  const { storage, mostKept, keep, keepDaily, keepWeekly, maxSizeInWords } = defaults;
  return {
    keep: wholeNumber(1, mostKept)
      .optional()
      .describe(`How many of the newest snapshots ${storage} keeps. Default: ${keep}.`),
    keepDaily: wholeNumber(0, 1000)
      .prefault(keepDaily)
      .describe(`For how many days ${storage} also keeps the day's last.`),
    keepWeekly: wholeNumber(0, 1000)
      .prefault(keepWeekly)
      .describe(`For how many weeks ${storage} also keeps the week's last.`),
    maxSize: sizeInBytes("1Mi", "1000Ti")
      .optional()
      .describe(
        `The most that they take up there. Default: ${maxSizeInWords}, or no limit if \`keep\` is set.`,
      ),
  };
}

/** A default budget must not delete snapshots that the stack file asks for by number. */
export function withRetention<Written extends Partial<Record<Optional, number | undefined>>>(
  { keep, maxSize, ...rest }: Written,
  defaults: RetentionDefaults,
): Omit<Written, Optional> & Pick<Retention, Optional> {
  const budget = maxSize ?? (keep === undefined ? defaults.maxSize : 0);
  return { ...rest, keep: keep ?? defaults.keep, maxSize: budget };
}
