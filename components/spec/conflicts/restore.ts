import type { Draft } from "../draft.ts";
import { isMap } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";

export function* checkRestore({ written: { restore } }: Draft): Generator<Problem> {
  if (!isMap(restore)) return;
  const sources = [restore.snapshot, restore.file].filter((source) => !isBlank(source));
  if (sources.length === 0) {
    yield problemAt(
      ["restore"],
      "names nothing to restore. Add snapshot, for one on a host or in backup.s3, or file, for one on this machine.",
    );
  } else if (sources.length > 1) {
    yield problemAt(["restore"], "has both snapshot and file. Keep one of them.");
  }
}
