import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Failure } from "../failure.ts";
import { retryTransient } from "../retry.ts";
import { chooseEntries, type Source } from "./entries.ts";
import { readAll, writeAll } from "./files.ts";

export interface Merged {
  readonly context: string;
  readonly isCurrent: boolean;
  /** The files that were written. */
  readonly changed: string[];
}

export function merge(source: Source, paths: readonly string[], retries = 30): Promise<Merged> {
  return retryTransient(() => mergeOnce(source, paths), { retries, minTimeout: 100, factor: 1 });
}

function mergeOnce(source: Source, paths: readonly string[]): Merged {
  const files = readAll(paths);
  // New entries go where kubectl would put them.
  const defaultFile = files.find(({ path }) => existsSync(path)) ?? files.at(-1);
  if (!defaultFile) {
    throw new Failure(`${paths.join(", ")} is not a file. Set KUBECONFIG to a file's path.`);
  }
  const entries = chooseEntries(source, files);
  for (const { kind, name, fields } of entries) {
    const file = files.find((each) => each.entries(kind).has(name)) ?? defaultFile;
    if (!isDeepStrictEqual(file.entries(kind).get(name), fields)) file.set(kind, name, fields);
  }

  const context = entries.find(({ kind }) => kind === "context")?.name ?? "";
  const current = files.find(({ currentContext }) => currentContext !== "")?.currentContext;
  const isCurrent = current === undefined || current === context || source.use === true;
  if (isCurrent && current !== context) defaultFile.use(context);

  const changed = files.filter(({ isChanged }) => isChanged);
  writeAll(changed);
  return { context, isCurrent, changed: changed.map(({ path }) => path) };
}
