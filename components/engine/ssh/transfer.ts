// Commands and files of any size, for a host whose key is pinned. Any other key ends the handshake.
import { randomUUID } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { NodeSpec } from "../../spec/index.ts";
import { type Answer, type Exchange, execute, explainFailure } from "./ssh.ts";

/** Its message names the node, the cause and, where one is known, the fix. */
export class TransferError extends Error {
  override readonly name = "TransferError";
}

/** The fault lies with this machine, so another host would do no better. */
export class LocalFileError extends Error {
  override readonly name = "LocalFileError";
}

// Long enough for a slow disk to flush what it was sent. The keepalive finds a dead host sooner.
const idleTimeout = 5 * 60_000;
const keepalive = 15_000;

/** Streams a local file into a command's standard input. */
export async function upload(
  node: NodeSpec,
  hostKey: string,
  localFile: string,
  command: string,
  idle = idleTimeout,
): Promise<void> {
  const file = await openLocal(localFile, "r", "read");
  const source = file.createReadStream();
  let fault: Error | undefined;
  try {
    const answer = await run(node, hostKey, command, idle, (channel, progress) => {
      source.on("error", (error) => {
        fault = error;
        channel.close();
      });
      // A command that fails stops reading, and its own words say why.
      channel.on("error", () => undefined);
      source.on("data", progress).pipe(channel);
      return undefined;
    });
    if (fault) throw localFault(localFile, "read", fault);
    requireSuccess(node, answer, `did not take ${localFile}`);
    if (!source.readableEnded) {
      throw new TransferError(`${node.name} stopped reading before the end of ${localFile}.`);
    }
  } finally {
    source.destroy();
  }
}

/**
 * Streams a command's standard output into a new local file with mode 600, and flushes it. After
 * a failure, the caller removes what there is of the file.
 */
export async function download(
  node: NodeSpec,
  hostKey: string,
  localFile: string,
  command: string,
  idle = idleTimeout,
): Promise<void> {
  const file = await openLocal(localFile, "wx", "written");
  // A login shell may print a greeting first.
  const marker = randomUUID();
  const received = new PassThrough();
  const written = pipeline(received, after(`${marker}\n`), file.createWriteStream({ flush: true }));
  const fault = written.then(
    () => undefined,
    (error: unknown) => localFault(localFile, "written", error),
  );
  let answer: Answer;
  try {
    answer = await run(node, hostKey, `echo ${marker}; ${command}`, idle, (channel, progress) => {
      void fault.then((error) => {
        if (error) channel.unpipe().resume().close();
      });
      channel.on("data", progress).pipe(received, { end: false });
      channel.end();
      return "stdout";
    });
  } finally {
    received.end();
    await fault;
  }
  const error = await fault;
  if (error) throw error;
  requireSuccess(node, answer, "did not send the file");
}

/** Runs a command that may be silent for `idle` milliseconds. The caller judges its exit code. */
export function runPinned(
  node: NodeSpec,
  hostKey: string,
  command: string,
  input: string,
  idle = idleTimeout,
): Promise<Answer> {
  return run(node, hostKey, command, idle, (channel, progress) => {
    channel.on("data", progress).end(input);
    return undefined;
  });
}

/** Throws "NODE `failure`: the command's last words", unless it succeeded. */
export function requireSuccess(node: NodeSpec, answer: Answer, failure: string): void {
  if (answer.exitCode === 0) return;
  const status = `exit status ${answer.exitCode ?? "unknown"}`;
  throw new TransferError(
    `${node.name} ${failure}: ${answer.stderr.trim().slice(-2000) || status}`,
  );
}

async function run(
  node: NodeSpec,
  hostKey: string,
  command: string,
  timeout: number,
  attach: Exchange["attach"],
): Promise<Answer> {
  const pinned = hostKey.trim().split(/\s+/, 2).join(" ");
  const answer = await execute(node.ssh, command, {
    timeout,
    keepalive,
    pinned,
    attach: (channel, progress) => {
      channel.stderr.on("data", progress);
      return attach(channel, progress);
    },
  });
  if ("kind" in answer && answer.kind === "host-key-mismatch" && !answer.failedAtBastion) {
    throw new TransferError(
      `${node.name}: the host's SSH key is not the pinned one; someone may be intercepting the connection. If the host was reinstalled, compare this key with /etc/ssh on its console, then set nodes.${node.name}.ssh.hostKey: "${answer.detail}".`,
    );
  }
  if ("kind" in answer) throw new TransferError(`${node.name}: ${explainFailure(node, answer)}`);
  return answer;
}

/** Passes on what follows the marker. */
function after(marker: string): (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer> {
  return async function* (chunks) {
    let head: Buffer | undefined = Buffer.alloc(0);
    for await (const chunk of chunks) {
      if (head === undefined) {
        yield chunk;
        continue;
      }
      head = Buffer.concat([head.subarray(-marker.length), chunk]);
      const start = head.indexOf(marker);
      if (start < 0) continue;
      yield head.subarray(start + marker.length);
      head = undefined;
    }
  };
}

type Use = "read" | "written";

function openLocal(path: string, flags: string, use: Use): Promise<FileHandle> {
  return open(path, flags, 0o600).catch((error: unknown) => {
    throw localFault(path, use, error);
  });
}

function localFault(path: string, use: Use, error: unknown): LocalFileError {
  const [cause] = (error as Error).message.split(",");
  return new LocalFileError(
    `${path} cannot be ${use} (${cause ?? ""}). Check the path and its disk.`,
  );
}
