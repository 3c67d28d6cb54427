import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { userPath } from "../conventions.ts";
import { errorCode, Failure } from "../failure.ts";
import { replaceFile, unwritable } from "../files/replace-file.ts";
import { TransientError } from "../retry.ts";
import { Kubeconfig } from "./document.ts";

/** In kubectl's order: the first file that has an entry wins. */
export function kubeconfigPaths(): string[] {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter((path) => path !== "");
  return listed.length > 0 ? listed.map(userPath) : [join(homedir(), ".kube/config")];
}

/** A missing file counts as empty. A path that is no file, such as /dev/null, is left out. */
export function readAll(paths: readonly string[]): Kubeconfig[] {
  return paths.flatMap((path) => {
    const text = read(path);
    return text === undefined ? [] : [new Kubeconfig(path, text)];
  });
}

function read(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    if (!stats.isFile()) return undefined;
    // Bytes that are not UTF-8 would not survive the rewrite.
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Failure(
      `${path} cannot be read (${errorCode(error)}). Check its permissions, and that it is UTF-8.`,
    );
  }
}

/** Writes under kubectl's locks. If a file is locked or has changed since it was read, writes none. */
export function writeAll(files: readonly Kubeconfig[]): void {
  const texts = new Map(files.map((file) => [file.path, file.toString()]));
  const locks: string[] = [];
  try {
    for (const { path, text } of files) {
      locks.push(lock(path));
      if (read(path) !== text) throw conflict(path);
    }
    for (const [path, text] of texts) replaceFile(path, text, 0o600);
  } finally {
    for (const path of locks) rmSync(path, { force: true });
  }
}

function lock(path: string): string {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.lock`, "", { flag: "wx", mode: 0o600 });
    return `${path}.lock`;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    throw code === "EEXIST" && syscall === "open" ? conflict(path) : unwritable(path, error);
  }
}

const conflict = (path: string): TransientError =>
  new TransientError(
    `Another program is changing ${path}, so nothing was changed. If none is, remove ${path}.lock.`,
  );
