import { dirname, join, posix } from "node:path";
import { pinBastions } from "../../components/engine/ssh/bastion-pins.ts";
import {
  download,
  LocalFileError,
  requireSuccess,
  runPinned,
  TransferError,
} from "../../components/engine/ssh/transfer.ts";
import { asRoot } from "../../components/engine/unit/scripts.ts";
import {
  controlPlaneNodes,
  howToMakeRecoveryKey,
  type NodeSpec,
} from "../../components/spec/index.ts";
import { note, type StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { createFile, requireAbsent, requireWritable } from "../files/new-file.ts";
import { sha256OfFile } from "../files/sha256.ts";
import { chooseNodes } from "../hosts/choose-nodes.ts";
import { claimOf, withBaseScript } from "../hosts/run-script.ts";
import { type Deployment, readDeployment, readSpec } from "../pulumi/run.ts";

export interface BackupOptions extends StackChoice {
  readonly node?: string | undefined;
  readonly output?: string | undefined;
  /** Without `output`, the file goes here under the name that it has on the host. */
  readonly folder: string;
}

const noRecoveryKeyWarning = `Without backup.recoveryKey, only this stack can restore it. ${howToMakeRecoveryKey}`;

// The script is silent while it waits for a lock, saves and verifies.
const snapshotTimeout = 60 * 60_000;

/** Takes a snapshot on the first control-plane node that can, and returns the path of its copy. */
export async function backUp(options: BackupOptions): Promise<string> {
  const { output, folder } = options;
  requireWritable(output === undefined ? folder : dirname(output));
  if (output !== undefined) requireAbsent(output);
  const spec = readSpec(options);
  if (spec.hibernated) {
    throw new Failure(
      "The cluster is hibernating, so etcd is not running. Set hibernated: false and run pulumi up, or copy the snapshot taken before hibernation from /var/backups/keelson/snapshots on a control-plane host.",
    );
  }
  const wanted = options.node === undefined ? undefined : [options.node];
  const nodes = chooseNodes(controlPlaneNodes(spec), wanted, "control-plane node");
  const deployment = readDeployment(options);
  pinBastions(nodes, deployment.bastionKeys);

  for (const node of nodes) {
    try {
      const path = await backUpFrom(node, deployment, options);
      if (spec.backup.recoveryKey === undefined) note(noRecoveryKeyWarning);
      return path;
    } catch (error) {
      if (error instanceof LocalFileError) throw new Failure(error.message);
      if (!(error instanceof TransferError)) throw error;
      note(error.message);
    }
  }
  const names = nodes.map(({ name }) => name).join(", ");
  throw new Failure(`No snapshot was downloaded. Tried ${names}; the reasons are above.`);
}

async function backUpFrom(
  node: NodeSpec,
  deployment: Deployment,
  { output, folder }: BackupOptions,
): Promise<string> {
  const hostKey = node.ssh.hostKey ?? deployment.pinnedKeys.get(node.name);
  if (hostKey === undefined) {
    throw new TransferError(`${node.name} has no pinned host key yet. Run pulumi up first.`);
  }
  note(`Taking a snapshot on ${node.name}.`);
  const snapshot = await takeSnapshot(node, hostKey, claimOf(deployment, node));
  const path = output ?? join(folder, posix.basename(snapshot.path));
  requireAbsent(path);
  note(`Downloading ${snapshot.path}.`);
  await createFile(path, async (temporary) => {
    await download(node, hostKey, temporary, asRoot(node, "cat", snapshot.path));
    if ((await sha256OfFile(temporary)) !== snapshot.sha256) {
      throw new TransferError(
        `${node.name}: the download's SHA-256 is not the snapshot's, so it was discarded. Check the disks at both ends.`,
      );
    }
  });
  return path;
}

async function takeSnapshot(
  node: NodeSpec,
  hostKey: string,
  claim: string,
): Promise<{ path: string; sha256: string }> {
  const script = withBaseScript("../cli/backup/take-snapshot.sh");
  const command = asRoot(node, "bash", "-s", claim);
  const answer = await runPinned(node, hostKey, command, script, snapshotTimeout);
  requireSuccess(node, answer, "took no snapshot");
  const [, path, sha256] =
    /fact\tsnapshot\t(\/[\w./:+-]+)\t([\da-f]{64})$/m.exec(answer.stdout) ?? [];
  if (path === undefined || sha256 === undefined) {
    throw new TransferError(`${node.name} named no snapshot. Run pulumi up to repair its scripts.`);
  }
  // A script that succeeds may still warn, as of a failed upload to S3.
  if (answer.stderr.trim() !== "") note(answer.stderr.trim());
  return { path, sha256 };
}
