import { randomBytes } from "node:crypto";
import { accessSync, constants, linkSync, lstatSync, renameSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errorCode, Failure } from "../failure.ts";

const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function requireWritable(folder: string): void {
  try {
    // The dot makes a plain file fail.
    accessSync(`${folder}/.`, constants.W_OK);
  } catch (error) {
    throw new Failure(
      `${folder} is not a folder that can be written to (${errorCode(error)}). Give --output a path in one.`,
    );
  }
}

export function requireAbsent(
  path: string,
  refusal = "is never replaced. Give --output the name of a new file.",
): void {
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new Failure(`${path} exists, and ${refusal}`);
}

/** `path` appears whole or not at all: `fill` creates the file under a temporary name. */
export async function createFile(
  path: string,
  fill: (temporary: string) => Promise<void>,
): Promise<void> {
  const temporary = join(dirname(path), `.keelson-${randomBytes(6).toString("hex")}.partial`);
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(temporary, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of signals) process.once(signal, abandon);
  try {
    await fill(temporary);
    // A snapshot may be all that is left once the cluster has been destroyed.
    const file = await open(temporary, "r+");
    await file.sync().finally(() => file.close());
    try {
      // Unlike a rename, a link fails if the name was taken meanwhile.
      linkSync(temporary, path);
    } catch {
      // Some file systems have no links.
      requireAbsent(path);
      renameSync(temporary, path);
    }
  } finally {
    rmSync(temporary, { force: true });
    for (const signal of signals) process.off(signal, abandon);
  }
}
