// Makes the key that seals the cluster's keys into its snapshots. The key is never printed.
import { isDeepStrictEqual } from "node:util";
import { generateIdentity } from "age-encryption";
import { isMap, namespace } from "../../components/spec/index.ts";
import type { Note, StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readSettings } from "../pulumi/run.ts";
import { runPulumi } from "../pulumi/spawn.ts";
import { findProject } from "../stack-file/project.ts";

export interface RecoveryKeyOptions extends StackChoice {
  /** Puts the new key in front of the present ones, which then only open earlier snapshots. */
  readonly replace?: boolean | undefined;
}

/** Stores a new key in the stack file, as a secret. */
export async function addRecoveryKey(options: RecoveryKeyOptions): Promise<void> {
  const backup = readSettings(options)[`${namespace}:backup`]?.objectValue;
  const present = isMap(backup) && typeof backup.recoveryKey === "string" ? backup.recoveryKey : "";
  if (present !== "" && !options.replace) {
    throw new Failure(
      "The stack has a recovery key already. With --replace, a new one seals from now on, and this one still opens earlier snapshots.",
    );
  }
  requireOwnSection(backup);
  const keys = `${await generateIdentity()}\n${present}`.trim();
  const words = ["config", "set", "--path", `${namespace}:backup.recoveryKey`, "--secret"];
  // The keys go through standard input, since other users can read a command line.
  const { status, stderr } = runPulumi(words, options, keys);
  if (status !== 0) throw new Failure(`pulumi config set failed: ${stderr.trim()}`);
}

/** Pulumi merges no maps, so the stack's first key under `backup` would drop the project's bucket. */
function requireOwnSection(backup: unknown): void {
  const { declarations, file } = findProject(process.cwd());
  const shared = declarations.find(({ path }) => path.join() === "backup")?.value;
  if (!isMap(shared) || !isDeepStrictEqual(shared, backup)) return;
  throw new Failure(
    `A recovery key in the stack file would replace all of ${namespace}:backup in ${file}. Give each setting a key of its own there, such as ${namespace}:backup.every, or move them to the stack file.`,
  );
}

/** For `init`, which has written its file, and may run before the stack exists. */
export async function addFirstRecoveryKey(stack: string | undefined, note: Note): Promise<void> {
  const later =
    "Once the stack exists, run keelson recovery-key: without a key, snapshots are useless if the state is lost.";
  if (stack === undefined) {
    note(`the stack has no backup.recoveryKey yet. ${later}`);
    return;
  }
  try {
    await addRecoveryKey({ stack });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    note(`no backup.recoveryKey was made. ${error.message} ${later}`);
  }
}
