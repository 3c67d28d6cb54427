// Makes the key that seals the cluster's keys into its snapshots. It is never printed.
import { spawnSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { generateIdentity } from "age-encryption";
import { isMap, namespace } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { readSettings, type StackChoice } from "../pulumi/run.ts";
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
  setSecret("backup.recoveryKey", `${await generateIdentity()}\n${present}`.trim(), options);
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

/** The value goes through standard input, since other users can read a command line. */
function setSecret(path: string, input: string, { stack, configFile }: StackChoice): void {
  const flags = ["--secret", "--non-interactive", "--color=never"];
  if (stack !== undefined) flags.push(`--stack=${stack}`);
  if (configFile !== undefined) flags.push(`--config-file=${configFile}`);
  const { status, stderr } = spawnSync(
    "pulumi",
    ["config", "set", "--path", `${namespace}:${path}`, ...flags],
    { input, encoding: "utf8", env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" } },
  );
  if (status !== 0) throw new Failure(`pulumi config set failed: ${stderr.trim()}`);
}

/** For `init`, which has written its file, and may run before the stack exists. */
export async function addFirstRecoveryKey(
  stack: string | undefined,
  note: (text: string) => void,
): Promise<void> {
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
