// What the program itself exchanges with the host that gets the snapshot. As a command's input or
// output, it would all be in the state.
import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { type EncryptionKey, encryptionKeysItem } from "../../cluster/recovery.ts";
import type { Host } from "../../engine/host.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { download, runPinned, upload } from "../../engine/ssh/transfer.ts";
import { type Spec, SpecError } from "../../spec/index.ts";
import { reencryptFile } from "./reencrypt.ts";
import { openNewest, wrongRecoveryKey } from "./sealing.ts";
import { locateSnapshot } from "./snapshot-file.ts";
import { checkSnapshotRotation } from "./snapshot-stages.ts";

// The host is silent while it stores the Secrets and unpacks the result.
const rewriteTimeout = 60 * 60_000;

export async function sendSnapshot(host: Host, file: string): Promise<void> {
  const path = locateSnapshot(file);
  if (typeof path !== "string") {
    throw refusal(`Refused; nothing was stopped.\n${new SpecError([path]).message}`);
  }
  if (pulumi.runtime.isDryRun()) return;
  const [hostKey = "", command = ""] = await Promise.all([
    awaitOutput(host.machine.hostKey),
    awaitOutput(host.command("restore/receive.sh")),
    awaitOutput(host.scripts.urn),
  ]);
  await upload(host.node, hostKey, path, command).catch((error: unknown) => {
    throw refusal(`restore.file: nothing was stopped. ${(error as Error).message}`);
  });
}

/**
 * Completes the work of check.sh, with the keys that the snapshot carries. `present` are the stack's
 * encryption keys.
 */
export async function applySealedKeys(
  host: Host,
  spec: Spec,
  present: readonly EncryptionKey[],
): Promise<void> {
  const hostKey = (await awaitOutput(host.machine.hostKey)) ?? "";
  const command = async (action: string): Promise<string> =>
    (await awaitOutput(host.command("restore/exchange.sh", action))) ?? "";
  const folder = await mkdtemp(join(tmpdir(), "keelson-restore-"));
  const fetchFile = async (name: string): Promise<string> => {
    await download(host.node, hostKey, join(folder, name), await command(`send-${name}`));
    return join(folder, name);
  };
  try {
    const text = await readFile(await fetchFile("keys"), "utf8");
    const opened = await openNewest([text], spec.backup.recoveryKey ?? "");
    const stale = opened ? checkSnapshotRotation(spec, opened.items.rotation ?? "") : [];
    if (stale.length > 0) throw new SpecError(stale);

    const [before, after] = [await fetchFile("secrets"), join(folder, "rewritten")];
    if ((await stat(before)).size === 0) return;
    if (opened === undefined) throw new SpecError([wrongRecoveryKey]);
    const sealed = JSON.parse(opened.items[encryptionKeysItem] ?? "[]") as EncryptionKey[];
    await reencryptFile(before, after, { sealed, present });
    await upload(host.node, hostKey, after, await command("store-secrets"), rewriteTimeout);
  } catch (error) {
    // The first fault is the one to report, and the next check clears the folder too.
    await runPinned(host.node, hostKey, await command("discard"), "").catch(() => undefined);
    const { message } = error as Error;
    throw refusal(`The snapshot was refused, and nothing was stopped.\n${message}`);
  } finally {
    await rm(folder, { recursive: true });
  }
}
