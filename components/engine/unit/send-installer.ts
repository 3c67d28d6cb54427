import type { NodeSpec } from "../../spec/index.ts";
import { refusal } from "../pulumi/refusal.ts";
import { requireSuccess, runPinned } from "../ssh/transfer.ts";
import { type Installer, receiveScript } from "./installer.ts";
import { asRoot } from "./scripts.ts";

/** Leaves the installer on the host, where nothing runs it but the `scripts` command. */
export async function sendInstaller(
  node: NodeSpec,
  hostKey: string,
  { text, digest }: Installer,
): Promise<void> {
  try {
    const command = asRoot(node, "bash", "-s", digest);
    const answer = await runPinned(node, hostKey, command, receiveScript() + text);
    requireSuccess(node, answer, "did not take Keelson's scripts");
  } catch (error) {
    throw refusal((error as Error).message);
  }
}
