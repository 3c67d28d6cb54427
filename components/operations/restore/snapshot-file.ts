import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Problem } from "../../spec/index.ts";

/** The full path of `restore.file`. Pulumi runs the program in the folder of Pulumi.yaml. */
export function locateSnapshot(file: string): string | Problem {
  const path = resolve(file);
  const message = `${path} is not a file. Give its path from the folder of Pulumi.yaml.`;
  return statSync(path, { throwIfNoEntry: false })?.isFile()
    ? path
    : { path: "restore.file", message };
}
