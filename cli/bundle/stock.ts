import type { Spec } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { retryTransient, TransientError } from "../retry.ts";
import { fetchFile } from "./fetch-file.ts";
import { fetchImage } from "./fetch-image.ts";
import type { Folder } from "./folder.ts";
import { withClient } from "./http.ts";
import type { ImageName } from "./image-name.ts";
import type { Architecture, Download } from "./needs.ts";
import { placesOf, Repository } from "./registry.ts";

/** What one node needs. */
export interface Order {
  readonly architecture: Architecture;
  readonly files: readonly Download[];
  readonly images: readonly ImageName[];
}

/** A line of a host's list; bundle-store.sh reads them. */
export interface Entry {
  readonly kind: "file" | "image";
  readonly name: string;
  readonly blobs: readonly string[];
}

export interface Stock {
  readonly spec: Spec;
  readonly folder: Folder;
  readonly note: (text: string) => void;
  /** Milliseconds before the first retry. */
  readonly retryDelay: number;
}

/** What the folder has for an order. An entry that it lacks, or whose copy is damaged, has no blobs. */
export async function entriesFor(folder: Folder, order: Order): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const { url } of order.files) {
    entries.push({ kind: "file", name: url, blobs: await fileIn(folder, url) });
  }
  for (const { full } of order.images) {
    const blobs = await imageIn(folder, full, order.architecture);
    entries.push({ kind: "image", name: full, blobs });
  }
  return entries;
}

export async function requireAll(folder: Folder, orders: readonly Order[]): Promise<void> {
  const lacking = new Set<string>();
  for (const order of orders) {
    for (const { name, blobs } of await entriesFor(folder, order)) {
      if (blobs.length === 0) lacking.add(`\n  ${name} (${order.architecture})`);
    }
  }
  if (lacking.size === 0) return;
  throw new Failure(
    `${folder.path} has no sound copy of these, so nothing was sent. Run keelson bundle --fetch-only where there is a network.${[...lacking].join("")}`,
  );
}

/** Fetches what the folder lacks, and saves each step, so that the next run goes on from there. */
export async function fill(stock: Stock, { architecture, files, images }: Order): Promise<void> {
  const { spec, folder, note, retryDelay } = stock;
  // Downloads start over: undici's RetryAgent only resumes, which fails without Range support.
  const backoff = { retries: 2, minTimeout: retryDelay };
  for (const download of files) {
    const { url } = download;
    if ((await fileIn(folder, url)).length > 0) continue;
    note(`Fetching ${url}.`);
    folder.catalog.files[url] = await withClient(spec.mirrors.certificateAuthority, (client) =>
      retryTransient(() => fetchFile(client, download, folder.blobs), backoff),
    );
    folder.save();
  }
  for (const name of images) {
    if ((await imageIn(folder, name.full, architecture)).length > 0) continue;
    note(`Fetching ${name.full} for ${architecture}.`);
    await retryTransient(() => addImage(stock, name, architecture), backoff);
    folder.save();
  }
}

async function addImage(
  { spec, folder: { catalog, blobs } }: Stock,
  name: ImageName,
  architecture: Architecture,
): Promise<void> {
  const known = catalog.images[name.full];
  const failures: Failure[] = [];
  for (const place of placesOf(spec, name)) {
    try {
      const image = await withClient(place.server.authority, (client) =>
        fetchImage(
          { name, architecture, source: new Repository(place, client), blobs },
          known?.root,
        ),
      );
      catalog.images[name.full] = {
        ...image,
        blobs: { ...known?.blobs, [architecture]: image.blobs },
      };
      return;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failures.push(error);
    }
  }
  const reasons = new Set(failures.map(({ message }) => `\n  ${message}`));
  const Kind = failures.some((failure) => failure instanceof TransientError)
    ? TransientError
    : Failure;
  throw new Kind(`Could not fetch ${name.full}:${[...reasons].join("")}`);
}

async function fileIn({ catalog, blobs }: Folder, url: string): Promise<string[]> {
  const blob = catalog.files[url];
  return blob !== undefined && (await blobs.has(blob)) ? [blob] : [];
}

async function imageIn(
  { catalog, blobs }: Folder,
  name: string,
  architecture: Architecture,
): Promise<string[]> {
  const parts = catalog.images[name]?.blobs[architecture] ?? [];
  return (await blobs.hasAll(parts)) ? parts : [];
}
