import { z } from "zod";
import type { Step } from "./preview.ts";

const record = z.object({ due: z.object({ hooks: z.array(z.string()), plannedAt: z.string() }) });

/** The Helm hooks that `up` runs. A Stash that changes for a setting still lists those of an earlier run. */
export const chartHooksOf = (steps: readonly Step[]): string[] =>
  steps
    .filter(
      ({ isOurs, type, name }) => isOurs && type.endsWith(":Stash") && name.endsWith("-hooks"),
    )
    .flatMap(({ before, after }) => {
      const [old, due] = [before, after].map(({ input }) => record.safeParse(input).data?.due);
      return due && due.plannedAt !== old?.plannedAt ? due.hooks : [];
    });
