import { z } from "zod";
import { ownSteps, type Step } from "./preview.ts";

const repair = z.object({
  kind: z.string(),
  name: z.string(),
  change: z.enum(["deleted", "edited"]),
  fields: z.array(z.string()),
  restartsPods: z.boolean(),
});
const record = z.object({ objects: z.array(repair) });

/** An API object that has drifted, and that `up` puts back. */
export type ObjectRepair = z.output<typeof repair>;

export const objectRepairsOf = (steps: readonly Step[]): ObjectRepair[] =>
  ownSteps(steps, "/object-repairs").flatMap(
    ({ after }) => record.safeParse(after.input).data?.objects ?? [],
  );

/** The workloads whose pods an edit or a repair replaces, each listed once. */
export function rolledWorkloads(
  ...lists: (readonly Pick<ObjectRepair, "kind" | "name" | "restartsPods">[])[]
): string[] {
  const rolled = lists.flat().filter(({ restartsPods }) => restartsPods);
  return [...new Set(rolled.map(({ kind, name }) => `${kind} ${name}`))];
}
