import pLimit from "p-limit";
import { LocalFileError, TransferError } from "../../components/engine/ssh/transfer.ts";
import type { NodeSpec, Spec } from "../../components/spec/index.ts";
import { note, type StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { chooseNodes } from "../hosts/choose-nodes.ts";
import { readSpec } from "../pulumi/run.ts";
import type { Architecture } from "./architectures.ts";
import { entriesFor, requireAll } from "./entries.ts";
import { fetchMissing } from "./fetch-missing.ts";
import { Folder } from "./folder.ts";
import { parseImageName } from "./image-name.ts";
import { type Host, inspect } from "./inspect.ts";
import { filesFor, imagesFor, type Needs } from "./needs.ts";
import type { NodeFailure, Report } from "./report.ts";
import { send } from "./send.ts";
import { readDeploymentIfAny, readSpecOffline } from "./stack.ts";

export interface BundleOptions extends StackChoice {
  readonly folder: string;
  readonly node?: readonly string[];
  readonly image?: readonly string[];
  readonly arch?: readonly Architecture[];
  readonly fetchOnly?: boolean;
  readonly sendOnly?: boolean;
  readonly prune?: boolean;
  /** Milliseconds before the first retry of a failed download. */
  readonly retryDelay?: number;
}

// Uploads share this machine's bandwidth, so more at once would be no faster.
const concurrentUploads = 4;

/** A host that fails is listed in the report, and does not stop the others. */
export async function makeBundle(options: BundleOptions): Promise<Report> {
  try {
    return await fetchAndSend(options);
  } catch (error) {
    if (error instanceof LocalFileError) throw new Failure(error.message);
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new Failure(
      `${options.folder} cannot hold the bundle (${error.message}). Check its disk, or give --folder another folder.`,
    );
  }
}

async function fetchAndSend(options: BundleOptions): Promise<Report> {
  const { arch, fetchOnly, sendOnly, prune, retryDelay = 1000 } = options;
  if (arch && !fetchOnly) throw new Failure("--arch needs --fetch-only: hosts are sent their own.");
  const folder = new Folder(options.folder);
  if (sendOnly && !folder.exists) {
    throw new Failure(
      `${folder.path} holds no bundle. Give --folder one that --fetch-only filled.`,
    );
  }
  const named = (options.image ?? []).map((image) => parseImageName(image).full);
  const extraImages = unique([...(prune ? [] : folder.catalog.extraImages), ...named]);
  const spec = arch ? readSpecOffline(options) : readSpec(options);
  const nodes = chooseNodes(spec.nodes, options.node);
  const needsOf = (node: NodeSpec, architecture: Architecture): Needs => ({
    architecture,
    files: filesFor(spec, node, architecture),
    images: unique([...imagesFor(spec, node), ...extraImages]).map(parseImageName),
  });

  const inspections = arch ? [] : await inspectAll(spec, nodes, options);
  const hosts = inspections.filter((result) => "node" in result);
  const failures = inspections.filter((result) => "error" in result);
  const allNeeds = arch
    ? nodes.flatMap((node) => arch.map((architecture) => needsOf(node, architecture)))
    : hosts.map(({ node, architecture }) => needsOf(node, architecture));
  const files = unique(allNeeds.flatMap((needs) => needs.files.map(({ url }) => url)));
  const images = unique(allNeeds.flatMap((needs) => needs.images.map(({ full }) => full)));

  if (sendOnly) await requireAll(folder, allNeeds);
  else if (allNeeds.length > 0) {
    folder.create();
    for (const needs of allNeeds) await fetchMissing(spec, folder, needs, retryDelay);
    // Extra images are saved last, so that a mistyped name does not fail every later run.
    folder.catalog.extraImages = extraImages;
    folder.save();
  }
  // Pruning could delete what a host that failed its inspection needs.
  if (prune && failures.length === 0) await folder.keepOnly(files, images);
  if (fetchOnly && failures.length > 0) note("With --arch, --fetch-only needs no host.");

  const results = await pLimit(concurrentUploads).map(fetchOnly ? [] : hosts, async (host) => {
    const entries = await entriesFor(folder, needsOf(host.node, host.architecture));
    return orFailure(host.node, send(host, entries, folder.blobs));
  });
  const fetched = folder.blobs.added;
  return { folder: folder.path, files, images, fetched, nodes: [...results, ...failures] };
}

function inspectAll(
  spec: Spec,
  nodes: NodeSpec[],
  options: BundleOptions,
): Promise<(Host | NodeFailure)[]> {
  const deployment = readDeploymentIfAny(options);
  note("Asking the hosts what they have.");
  return Promise.all(nodes.map((node) => orFailure(node, inspect(spec, node, deployment))));
}

function orFailure<Result>(
  { name }: NodeSpec,
  work: Promise<Result>,
): Promise<Result | NodeFailure> {
  return work.catch((error: unknown) => {
    if (error instanceof TransferError) return { name, error: error.message };
    throw error;
  });
}

const unique = (names: string[]): string[] => [...new Set(names)];
