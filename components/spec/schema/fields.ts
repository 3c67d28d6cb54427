import { z } from "zod";
import { isMap, sortedMap } from "../json.ts";
import { quote } from "../problems.ts";
import { explainUnknownKeys } from "./issues.ts";

export const controlCharacter = /[\p{Cc}\p{Cs}\u2028\u2029]/u;

/** Reports a problem with the value being read. */
export type Refuse = (message: string) => never;

export function refuser(context: z.RefinementCtx): Refuse {
  return (message) => {
    context.addIssue(message);
    return z.NEVER;
  };
}

/** Text that `read` checks and normalises. */
export function text<T>(read: (value: string, refuse: Refuse) => T): z.ZodType<T, string> {
  return z.string().transform((value, context) => read(value, refuser(context)));
}

export function matching(pattern: RegExp, what: string, fix: string): z.ZodType<string, string> {
  return text((value, refuse) =>
    pattern.test(value) ? value : refuse(`${quote(value)} is not ${what}. ${fix}`),
  );
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  const error = ({ input }: { input: unknown }): string | undefined =>
    typeof input === "number"
      ? `${input} is not allowed. Use a whole number from ${least} to ${most}.`
      : undefined;
  return z.preprocess(
    (value) => (typeof value === "string" && /^(0|[1-9]\d*)$/.test(value) ? Number(value) : value),
    z.int({ error, abort: true }).min(least, { error }).max(most, { error }),
  );
}

export const onOrOff = z.preprocess(
  (value) =>
    typeof value === "string" && /^(true|false)$/i.test(value) ? /t/i.test(value) : value,
  z.boolean(),
);

/** A key with nothing after it is null in YAML, and "" once Pulumi has read it. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

export type Section<Shape extends z.ZodRawShape> = z.ZodType<z.output<z.ZodObject<Shape>>>;

/** A map with fixed keys, where a blank value counts as left out. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): Section<Shape> {
  const dropBlanks = (value: unknown): unknown => {
    if (!isMap(value)) return isBlank(value) && value !== undefined ? {} : value;
    const isLeftOut = (key: string): boolean => Object.hasOwn(shape, key) && isBlank(value[key]);
    return Object.fromEntries(Object.entries(value).filter(([key]) => !isLeftOut(key)));
  };
  const error = (issue: z.core.$ZodRawIssue): string | undefined =>
    issue.code === "unrecognized_keys" ? explainUnknownKeys(issue, Object.keys(shape)) : undefined;
  return z.preprocess(dropBlanks, z.strictObject(shape, { error }));
}

/** A map with the user's keys, normalised and sorted. Keys are checked even if values are wrong. */
export function mapOf<Value>(
  key: z.ZodType<string, string>,
  value: z.ZodType<Value>,
): z.ZodType<Record<string, Value>> {
  const checkKeys = (map: Record<string, unknown>, context: z.RefinementCtx): void => {
    const spellings = new Map<string, string>();
    for (const written of Object.keys(map)) {
      const report = (message: string): void => {
        context.addIssue({ code: "custom", path: [written], message });
      };
      const { data: name, error } = key.safeParse(written);
      for (const { message } of error?.issues ?? []) report(message);
      if (name === undefined) continue;
      const earlier = spellings.get(name);
      if (earlier !== undefined) report(`is a duplicate of ${quote(earlier)}. Keep one of them.`);
      spellings.set(name, written);
    }
  };
  return z
    .record(z.string(), value)
    .superRefine(checkKeys, { when: (payload) => isMap(payload.value) })
    .transform((map) =>
      sortedMap(Object.entries(map).map(([name, item]) => [key.parse(name), item] as const)),
    );
}

/**
 * A list without repeats, in the order written. One item may stand alone.
 * `conflictsAmong` sees the valid items, even if others are wrong.
 */
export function listOf<Item>(
  item: z.ZodType<Item>,
  conflictsAmong: (items: Item[]) => string[] = () => [],
): z.ZodType<Item[]> {
  const distinct = (items: Item[]): Item[] => [
    ...new Map(items.map((each) => [JSON.stringify(each), each])).values(),
  ];
  const checkTogether = (items: Item[], context: z.RefinementCtx): void => {
    const broken = new Set(context.issues.map(({ path }) => path?.[0]));
    const valid = distinct(items.filter((_, index) => !broken.has(index)));
    for (const message of conflictsAmong(valid)) context.addIssue(message);
  };
  const list = z
    .array(item)
    .superRefine(checkTogether, { when: (payload) => Array.isArray(payload.value) });
  return z
    .preprocess((value) => (typeof value === "string" && value ? [value] : value), list)
    .transform(distinct);
}

/** The keys that several items share. */
export function repeated<Item>(items: Item[], keyOf: (item: Item) => string): string[] {
  return [...Map.groupBy(items, keyOf)].flatMap(([key, group]) => (group.length > 1 ? [key] : []));
}
