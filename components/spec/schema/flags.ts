import { z } from "zod";
import { isMap, mapValues } from "../json.ts";
import { controlCharacter, mapOf, refuser, text } from "./fields.ts";
import { combineValues, flagName, type FlagValue } from "./flag-kinds.ts";
import { flagsAsMap } from "./flag-list.ts";
import { kindOf } from "./issues.ts";
import { explainManaged, type Managed } from "./managed.ts";

export type ExtraArgs = Record<string, FlagValue>;

const scalars = [z.string(), z.number(), z.boolean(), z.null()] as const;

/** Whether a number has lost digits on the way here, or would be written with an exponent. */
function isInexact(value: unknown): boolean {
  if (typeof value !== "number") return false;
  return Math.abs(value) > Number.MAX_SAFE_INTEGER || String(value).includes("e");
}

const flagValues = z
  .union([...scalars, z.array(z.union(scalars))], {
    error: ({ input }) =>
      `is ${kindOf(input)} that no flag can take. Write text, a number, true, false or a list of those.`,
  })
  .transform((value, context) => {
    const refuse = refuser(context);
    const parts = [value].flat();
    if (parts.some(isInexact)) {
      return refuse("is a number too long to keep as written. Put it in quotes.");
    }
    return controlCharacter.test(parts.join())
      ? refuse("holds a line break or another control character. Write it on one line.")
      : parts.map((part) => String(part ?? ""));
  });

/** For editors and the library's types. A union would report a mistake once for each form. */
const { anyOf: forms } = z.toJSONSchema(
  z.union([
    z.record(z.string(), flagValues),
    z.array(
      z.union([
        z.string(),
        z.strictObject({ name: z.string(), value: z.union([z.string(), z.number(), z.boolean()]) }),
      ]),
    ),
  ]),
  { io: "input" },
);

export function flags(managed: Managed): z.ZodType<ExtraArgs> {
  const name = text((written, refuse) => {
    const flag = flagName(written);
    if (!/^[a-z\d][-a-z\d.]*$/i.test(flag)) {
      return refuse('is not the name of a flag. Write each flag as "name: value".');
    }
    const objection = explainManaged(managed, flag);
    return objection ? refuse(objection) : flag;
  });
  return z
    .unknown()
    .meta({ anyOf: forms })
    .transform((written, context) =>
      flagsAsMap(written, (path, message) => {
        context.addIssue({ code: "custom", path: [...path], message });
      }),
    )
    .pipe(mapOf(name, flagValues))
    .transform((map) => mapValues(map, (parts, flag) => combineValues(flag, parts)));
}

export interface WrittenFlag {
  /** As a problem's path has it. */
  readonly key: string;
  readonly name: string;
  readonly value: FlagValue;
}

/** The flags of an `extraArgs` in any form, without those whose values are wrong by themselves. */
export function writtenFlags(extraArgs: unknown): WrittenFlag[] {
  const map = flagsAsMap(extraArgs);
  return Object.entries(isMap(map) ? map : {}).flatMap(([key, written]) => {
    const [name, parts] = [flagName(key), flagValues.safeParse(written).data];
    return parts ? [{ key, name, value: combineValues(name, parts) }] : [];
  });
}
