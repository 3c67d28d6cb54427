import type { Command } from "commander";
import {
  type Format,
  note,
  printResult,
  stackCommand,
  userFolder,
  userPath,
} from "../conventions.ts";
import type { BackupOptions } from "./back-up.ts";
import type { RecoveryKeyOptions } from "./recovery-key.ts";

export function addBackupCommand(program: Command): void {
  stackCommand(program, "backup")
    .description("take an etcd snapshot now, download it, and print the file's path")
    .option("--node <name>", "the control-plane node to ask (default: each in turn)")
    .option("--output <file>", "a new file (default: the snapshot's name, here)", userPath)
    .action(backup);
  stackCommand(program, "recovery-key")
    .description(
      "make the key that lets a new stack restore snapshots, and store it in the stack file",
    )
    .option("--replace", "seal with a new key, and keep the present one for earlier snapshots")
    .action(recoveryKey);
}

async function recoveryKey(flags: Format & RecoveryKeyOptions): Promise<void> {
  const { addRecoveryKey } = await import("./recovery-key.ts");
  await addRecoveryKey(flags);
  note("Run pulumi up, and keep a copy of the stack file and its passphrase away from the state.");
  printResult(flags, { set: "backup.recoveryKey" }, "backup.recoveryKey is set.");
}

async function backup(flags: Format & Omit<BackupOptions, "folder">): Promise<void> {
  // Loading SSH would slow the other commands down.
  const { backUp } = await import("./back-up.ts");
  const path = await backUp({ ...flags, folder: userFolder });
  printResult(flags, { path }, path);
}
