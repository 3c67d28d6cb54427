import { z } from "zod";
import type { Step } from "./preview.ts";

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
  steps
    .filter(({ isOurs, name }) => isOurs && name.endsWith("/object-repairs"))
    .flatMap(({ after }) => record.safeParse(after.input).data?.objects ?? []);

/** By an edit of the stack or by a repair, each once. */
export function rolledWorkloads(
  ...lists: (readonly Pick<ObjectRepair, "kind" | "name" | "restartsPods">[])[]
): string[] {
  const rolled = lists.flat().filter(({ restartsPods }) => restartsPods);
  return [...new Set(rolled.map(({ kind, name }) => `${kind} ${name}`))];
}
