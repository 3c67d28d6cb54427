import { pinBastions } from "../../components/engine/ssh/bastion-pins.ts";
import { requireSuccess, runPinned, TransferError } from "../../components/engine/ssh/transfer.ts";
import { asRoot, readScript } from "../../components/engine/unit/scripts.ts";
import type { NodeSpec } from "../../components/spec/index.ts";
import type { Deployment } from "../pulumi/run.ts";

/** What a host printed, or why it did not: the cause and the fix, without the node's name. */
export type Reply =
  | { readonly output: string; readonly fault?: undefined }
  | { readonly output?: undefined; readonly fault: string };

export function claimOf({ identity }: Deployment, { name }: NodeSpec): string {
  return `${identity}/${name}`;
}

/** Joins base.sh and these scripts, by their paths below `components/`, into input for `bash -s`. */
export function withBaseScript(...scripts: string[]): string {
  return ["engine/scripts/base.sh", ...scripts].map(readScript).join("");
}

/** Runs a script as root on a host whose key is the pinned one. Its first argument is the claim. */
export async function runScript(
  node: NodeSpec,
  deployment: Deployment,
  script: string,
  ...words: string[]
): Promise<Reply> {
  const hostKey = node.ssh.hostKey ?? deployment.pinnedKeys.get(node.name);
  if (hostKey === undefined) return { fault: "it has no pinned host key yet. Run pulumi up." };
  pinBastions([node], deployment.bastionKeys);
  const command = asRoot(node, "bash", "-s", claimOf(deployment, node), ...words);
  try {
    const answer = await runPinned(node, hostKey, command, script);
    requireSuccess(node, answer, "could not be read");
    return { output: answer.stdout };
  } catch (error) {
    if (!(error instanceof TransferError)) throw error;
    return { fault: error.message.replace(`${node.name}: `, "").replace(`${node.name} `, "it ") };
  }
}
