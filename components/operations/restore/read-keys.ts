// Opens the keys in the snapshot that a new stack is to restore.
import { createReadStream } from "node:fs";
import { posix } from "node:path";
import type { Problem, Spec } from "../../spec/index.ts";
import { type Bucket, listSnapshots, readSnapshot } from "./bucket.ts";
import { sealedTextsIn } from "./sealed-texts.ts";
import { type Opened, openNewest, wrongRecoveryKey } from "./sealing.ts";
import { locateSnapshot } from "./snapshot-file.ts";

type Request = NonNullable<Spec["restore"]>;

interface Copy {
  readonly path: string;
  readonly sealedTexts: string[];
}

export async function readKeys(
  { file, snapshot = "" }: Request,
  { recoveryKey, s3 }: Spec["backup"],
): Promise<Opened | Problem> {
  const path = file === undefined ? "restore.snapshot" : "restore.file";
  const copies = await (file === undefined ? inBucket(s3, snapshot) : inFile(file));
  if (!Array.isArray(copies)) return copies;
  if (copies.every(({ sealedTexts }) => sealedTexts.length === 0)) {
    const message =
      "this stack is new, and the snapshot carries no keys: its cluster had no backup.recoveryKey yet, or it is no snapshot of Keelson's. Restore it in the stack that it was taken from, or use a later one.";
    return { path, message };
  }
  if (recoveryKey === undefined) {
    const message =
      "is missing, and a new stack needs it to open the snapshot's keys. Copy it from the stack file of the snapshot's cluster.";
    return { path: "backup.recoveryKey", message };
  }
  const opened = await Promise.all(
    copies.map(({ sealedTexts }) => openNewest(sealedTexts, recoveryKey)),
  );
  const [first = wrongRecoveryKey, second] = opened.filter((each) => each !== undefined);
  const choices = copies.filter((_, at) => opened[at] !== undefined).map((copy) => copy.path);
  const message = `several clusters with this recovery key have a snapshot of this name. Set it to one of these: ${choices.join(", ")}`;
  return second === undefined ? first : { path, message };
}

async function inFile(file: string): Promise<Copy[] | Problem> {
  const path = locateSnapshot(file);
  if (typeof path !== "string") return path;
  return sealedTextsIn(createReadStream(path)).then(
    (sealedTexts) => [{ path, sealedTexts }],
    (error: unknown) => ({ path: "restore.file", message: `cannot be read (${causeOf(error)}).` }),
  );
}

/** Each snapshot that NAME or IDENTITY/NAME can mean. Clusters may share a prefix. */
async function inBucket(bucket: Bucket | undefined, name: string): Promise<Copy[] | Problem> {
  const problem = (message: string): Problem => ({ path: "restore.snapshot", message });
  if (bucket === undefined) {
    return problem(
      "a new stack looks for it only in backup.s3, which is not set. Copy the snapshot to this machine, and use restore.file.",
    );
  }
  try {
    const paths = await listSnapshots(bucket);
    const copies = [];
    for (const path of paths.filter((each) => [each, posix.basename(each)].includes(name))) {
      copies.push({ path, sealedTexts: await sealedTextsIn(await readSnapshot(bucket, path)) });
    }
    if (copies.length > 0) return copies;
    const newest = paths.map((path) => posix.basename(path)).sort();
    return problem(
      newest.length > 0
        ? `the bucket has no snapshot of this name. The newest are ${newest.slice(-5).join(", ")}.`
        : "the bucket has no snapshots below its prefix. Check backup.s3.bucket and backup.s3.prefix.",
    );
  } catch (error) {
    return problem(
      `a new stack reads the bucket from this machine, which failed (${causeOf(error)}). Check backup.s3, or download the snapshot and use restore.file.`,
    );
  }
}

/** A failure to connect to each of a name's addresses has a code, but no message. */
function causeOf(error: unknown): string {
  const { message, code = "" } = error as NodeJS.ErrnoException;
  return message || code;
}
