import pLimit from "p-limit";
import { LocalFileError, TransferError } from "../../components/host/transfer.ts";
import type { NodeSpec, Spec } from "../../components/spec/index.ts";
import { chooseNodes } from "../choose-nodes.ts";
import { Failure } from "../failure.ts";
import { readSpec, type StackChoice } from "../pulumi.ts";
import { Folder } from "./folder.ts";
import { parseImageName } from "./image-name.ts";
import { type Host, inspect } from "./inspect.ts";
import { type Architecture, filesFor, imagesFor } from "./needs.ts";
import type { NodeFailure, Report } from "./report.ts";
import { send } from "./send.ts";
import { readDeploymentIfAny, readSpecAlone } from "./stack.ts";
import { entriesFor, fill, type Order, requireAll, type Stock } from "./stock.ts";

export interface BundleOptions extends StackChoice {
  readonly folder: string;
  readonly node?: readonly string[];
  readonly image?: readonly string[];
  readonly arch?: readonly Architecture[];
  readonly fetchOnly?: boolean;
  readonly sendOnly?: boolean;
  readonly prune?: boolean;
  readonly note: (text: string) => void;
  /** Milliseconds before the first retry of a failed download. */
  readonly retryDelay?: number;
}

// Uploads share this machine's bandwidth, so more would end no sooner.
const uploadsAtOnce = 4;

/** A host that fails is in the report, and holds up no other. */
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
  const { arch, fetchOnly, sendOnly, prune, note, retryDelay = 1000 } = options;
  if (arch && !fetchOnly) throw new Failure("--arch needs --fetch-only: hosts are sent their own.");
  const folder = new Folder(options.folder);
  if (sendOnly && !folder.exists) {
    throw new Failure(
      `${folder.path} holds no bundle. Give --folder one that --fetch-only filled.`,
    );
  }
  const named = (options.image ?? []).map((image) => parseImageName(image).full);
  const extraImages = unique([...(prune ? [] : folder.catalog.extraImages), ...named]);
  const spec = arch ? readSpecAlone(options) : readSpec(options);
  const nodes = chooseNodes(spec, options.node);
  const orderFor = (node: NodeSpec, architecture: Architecture): Order => ({
    architecture,
    files: filesFor(spec, node, architecture),
    images: unique([...imagesFor(spec, node), ...extraImages]).map(parseImageName),
  });

  const visits = arch ? [] : await inspectAll(spec, nodes, options);
  const hosts = visits.filter((visit) => "node" in visit);
  const failures = visits.filter((visit) => "error" in visit);
  const orders = arch
    ? nodes.flatMap((node) => arch.map((architecture) => orderFor(node, architecture)))
    : hosts.map(({ node, architecture }) => orderFor(node, architecture));
  const files = unique(orders.flatMap((order) => order.files.map(({ url }) => url)));
  const images = unique(orders.flatMap((order) => order.images.map(({ full }) => full)));

  if (sendOnly) await requireAll(folder, orders);
  else if (orders.length > 0)
    await fetchAll({ spec, folder, note, retryDelay }, orders, extraImages);
  // What a silent host needs is not known.
  if (prune && failures.length === 0) await folder.keepOnly(files, images);
  if (fetchOnly && failures.length > 0) note("With --arch, --fetch-only needs no host.");

  const deliveries = await pLimit(uploadsAtOnce).map(fetchOnly ? [] : hosts, async (host) => {
    const entries = await entriesFor(folder, orderFor(host.node, host.architecture));
    return orFailure(host.node, send(host, entries, folder.blobs, note));
  });
  const fetched = folder.blobs.added;
  return { folder: folder.path, files, images, fetched, nodes: [...deliveries, ...failures] };
}

function inspectAll(
  spec: Spec,
  nodes: NodeSpec[],
  options: BundleOptions,
): Promise<(Host | NodeFailure)[]> {
  const deployment = readDeploymentIfAny(options);
  options.note("Asking the hosts what they have.");
  return Promise.all(
    nodes.map((node) => orFailure(node, inspect(spec, node, deployment, options.note))),
  );
}

async function fetchAll(stock: Stock, orders: Order[], extraImages: string[]): Promise<void> {
  const { folder } = stock;
  folder.create();
  for (const order of orders) await fill(stock, order);
  // Only now, so that a mistyped name does not fail every later run.
  folder.catalog.extraImages = extraImages;
  folder.save();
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
