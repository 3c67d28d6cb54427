import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { errorCode, Failure } from "../failure.ts";

/**
 * Writes whole or not at all. A link stays a link, and the file keeps its owner.
 * `write-file-atomic` ignores a short write, so on a full disk it would truncate the file.
 */
export function replaceFile(path: string, text: string, mode: number): void {
  let temporary: string | undefined;
  try {
    const target = followLinks(path);
    const old = fs.statSync(target, { throwIfNoEntry: false });
    // A rename would replace even a read-only file.
    if (old) fs.accessSync(target, fs.constants.W_OK);
    const name = join(dirname(target), `.keelson-${randomBytes(6).toString("hex")}.partial`);
    fs.closeSync(fs.openSync(name, "wx", 0o600));
    temporary = name;
    fs.writeFileSync(temporary, text, { flush: true });
    fs.chmodSync(temporary, mode);
    if (old && old.uid !== process.getuid?.()) fs.chownSync(temporary, old.uid, old.gid);
    fs.renameSync(temporary, target);
  } catch (error) {
    if (temporary !== undefined) fs.rmSync(temporary, { force: true });
    throw unwritable(path, error);
  }
}

export function unwritable(path: string, error: unknown): Failure {
  return new Failure(
    `${path} cannot be written (${errorCode(error)}), and is as it was. Check its permissions, its folder's, and the free space.`,
  );
}

/** Unlike `realpath`, also to a file that does not exist yet. */
function followLinks(path: string): string {
  // This throws on a loop.
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return path;
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}
