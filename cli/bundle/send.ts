import {
  requireSuccess,
  runPinned,
  TransferError,
  upload,
} from "../../components/engine/ssh/transfer.ts";
import { renderVariables } from "../../components/engine/unit/file-set.ts";
import { asRoot, readScript } from "../../components/engine/unit/scripts.ts";
import { paths } from "../../components/spec/paths.ts";
import { note } from "../conventions.ts";
import { withBaseScript } from "../hosts/run-script.ts";
import type { Blobs } from "./blobs.ts";
import type { Entry } from "./entries.ts";
import type { Host } from "./inspect.ts";
import { type NodeResult, megabytes } from "./report.ts";

// The script is silent while containerd unpacks images.
const loadTimeout = 30 * 60_000;

/** Sends the missing blobs. The host's earlier bundle stays whole until all have arrived. */
export async function send(
  host: Host,
  entries: readonly Entry[],
  blobs: Blobs,
): Promise<NodeResult> {
  const { node, hostKey, architecture, freeBytes, missingPackages } = host;
  const missing = new Set(entries.flatMap((entry) => entry.blobs));
  for (const blob of host.blobs) missing.delete(blob);
  const sent = { blobs: missing.size, bytes: 0 };
  for (const blob of missing) sent.bytes += await blobs.size(blob);
  if (sent.bytes > freeBytes) {
    throw new TransferError(
      `${node.name}: the bundle needs ${megabytes(sent.bytes)} in ${paths.keelson}, which has ${megabytes(freeBytes)} free. Make room there.`,
    );
  }

  const receive = readScript("../cli/bundle/receive.sh");
  for (const entry of entries) {
    const parts = entry.blobs.filter((blob) => missing.delete(blob));
    if (parts.length > 0) note(`Sending ${entry.name} to ${node.name}.`);
    for (const blob of parts) {
      await upload(node, hostKey, blobs.path(blob), asRoot(node, "bash", "-c", receive, "-", blob));
    }
  }
  const command = asRoot(node, "bash", "-s");
  const answer = await runPinned(node, hostKey, command, finishScript(entries), loadTimeout);
  requireSuccess(node, answer, "could not put the bundle to use");
  return { name: node.name, architecture, sent, missingPackages };
}

function finishScript(entries: readonly Entry[]): string {
  const lines = entries.map(({ kind, name, blobs }) => [kind, name, ...blobs].join(" "));
  return [
    withBaseScript("engine/scripts/bundle-store.sh", "cluster/scripts/bundle-images.sh"),
    renderVariables({ LIST: lines.join("\n") }),
    readScript("../cli/bundle/finish.sh"),
  ].join("");
}
