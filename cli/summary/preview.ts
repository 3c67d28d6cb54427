// The part of `pulumi preview --json` that a summary needs. Outputs are never read.
import { z } from "zod";

/** What Pulumi prints for a value that only `up` will know, and for a secret. */
export const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
export const secretValue = "[secret]";

const state = z.object({
  inputs: z.record(z.string(), z.unknown()).default({}),
  dependencies: z.array(z.string()).default([]),
  retainOnDelete: z.boolean().default(false),
});

export const stepSchema = z
  .object({
    op: z.string(),
    urn: z.string().startsWith("urn:pulumi:"),
    oldState: state.optional(),
    newState: state.optional(),
    diffReasons: z.array(z.string()).default([]),
    detailedDiff: z.record(z.string(), z.unknown()).nullish(),
  })
  .transform(({ op, urn, oldState, newState, diffReasons, detailedDiff }) => ({
    op,
    ...parseUrn(urn),
    before: oldState?.inputs ?? {},
    after: newState?.inputs ?? {},
    /** The names of Keelson's commands that the step waits for. */
    follows: (newState?.dependencies ?? [])
      .map(parseUrn)
      .flatMap(({ type, name, isOurs }) => (isOurs && type === commandType ? [name] : [])),
    changedKeys: diffReasons,
    /** As the provider compared them, secret values included. */
    changedPaths: Object.keys(detailedDiff ?? {}),
    isRetained: oldState?.retainOnDelete ?? false,
  }));

export const previewSchema = z.object({
  config: z.record(z.string(), z.string()).default({}),
  steps: z.array(stepSchema).default([]),
  diagnostics: z
    .array(z.object({ message: z.string().default(""), severity: z.string().default("info") }))
    .default([]),
  /** Absent if the preview did not reach its end. */
  changeSummary: z.record(z.string(), z.number()).optional(),
});

export type Step = z.output<typeof stepSchema>;
export type Preview = z.output<typeof previewSchema>;

export const commandType = "command:remote:Command";

/** The steps on Keelson's own resources whose name has this ending. */
export const ownSteps = (steps: readonly Step[], ending: string): Step[] =>
  steps.filter(({ isOurs, name }) => isOurs && name.endsWith(ending));

interface Urn {
  readonly stack: string;
  readonly type: string;
  readonly name: string;
  /** The resource is one of Keelson's components, or below one. */
  readonly isOurs: boolean;
}

function parseUrn(urn: string): Urn {
  const [stack = "", , types = "", ...name] = urn.replace("urn:pulumi:", "").split("::");
  const type = types.slice(types.lastIndexOf("$") + 1);
  return { stack, type, name: name.join("::"), isOurs: /(^|\$)keelson:/.test(types) };
}
