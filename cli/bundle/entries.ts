// Looks up in the folder what a node needs.
import { Failure } from "../failure.ts";
import type { Architecture } from "./architectures.ts";
import type { Folder } from "./folder.ts";
import type { Needs } from "./needs.ts";

/** A line of a host's list; bundle-store.sh reads them. */
export interface Entry {
  readonly kind: "file" | "image";
  readonly name: string;
  readonly blobs: readonly string[];
}

/** What the folder has for a node. A missing or damaged entry has no blobs. */
export async function entriesFor(folder: Folder, needs: Needs): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const { url } of needs.files) {
    entries.push({ kind: "file", name: url, blobs: await fileIn(folder, url) });
  }
  for (const { full } of needs.images) {
    const blobs = await imageIn(folder, full, needs.architecture);
    entries.push({ kind: "image", name: full, blobs });
  }
  return entries;
}

export async function requireAll(folder: Folder, allNeeds: readonly Needs[]): Promise<void> {
  const missing = new Set<string>();
  for (const needs of allNeeds) {
    for (const { name, blobs } of await entriesFor(folder, needs)) {
      if (blobs.length === 0) missing.add(`\n  ${name} (${needs.architecture})`);
    }
  }
  if (missing.size === 0) return;
  throw new Failure(
    `${folder.path} has no sound copy of these, so nothing was sent. Run keelson bundle --fetch-only where there is a network.${[...missing].join("")}`,
  );
}

export async function fileIn({ catalog, blobs }: Folder, url: string): Promise<string[]> {
  const blob = catalog.files[url];
  return blob !== undefined && (await blobs.has(blob)) ? [blob] : [];
}

export async function imageIn(
  { catalog, blobs }: Folder,
  name: string,
  architecture: Architecture,
): Promise<string[]> {
  const parts = catalog.images[name]?.blobs[architecture] ?? [];
  for (const part of parts) if (!(await blobs.has(part))) return [];
  return parts;
}
