import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { fromJsonText } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { replaceFile } from "../files/replace-file.ts";
import { Blobs } from "./blobs.ts";

const sha256 = z.string().regex(/^[a-f\d]{64}$/);
const image = z.object({
  /** The manifest or index that the name stood for when it was first fetched. */
  root: sha256,
  /** By architecture: an OCI archive's index.json, its oci-layout, then its other blobs. */
  blobs: z.record(z.string(), z.array(sha256).min(3)),
});
const catalog = z.object({
  format: z.literal(1),
  /** By URL. */
  files: z.record(z.string(), sha256),
  images: z.record(z.string(), image),
  /** What --image has named. */
  extraImages: z.array(z.string()),
});

type Catalog = z.output<typeof catalog>;

/** The bundle on this machine: `bundle.json` says what the files in `blobs/` are. */
export class Folder {
  readonly path: string;
  readonly blobs: Blobs;
  readonly catalog: Catalog;
  readonly #file: string;

  /** Writes nothing, since the folder may be on a read-only disk. */
  constructor(path: string) {
    this.path = path;
    this.blobs = new Blobs(join(path, "blobs"));
    this.#file = join(path, "bundle.json");
    this.catalog = this.exists
      ? this.#read()
      : { format: 1, files: {}, images: {}, extraImages: [] };
  }

  get exists(): boolean {
    return existsSync(this.#file);
  }

  create(): void {
    // The folder may hold private images.
    const isNew = mkdirSync(this.path, { recursive: true, mode: 0o700 }) !== undefined;
    if (isNew) writeFileSync(join(this.path, ".gitignore"), "*\n");
    mkdirSync(join(this.path, "blobs"), { recursive: true });
  }

  save(): void {
    replaceFile(this.#file, `${JSON.stringify(this.catalog, undefined, 2)}\n`, 0o644);
  }

  /** Forgets all other files and images, and deletes their blobs. */
  async keepOnly(urls: readonly string[], names: readonly string[]): Promise<void> {
    const { catalog } = this;
    catalog.files = pick(catalog.files, urls);
    catalog.images = pick(catalog.images, names);
    this.save();
    const ofImages = Object.values(catalog.images).flatMap(({ blobs }) => Object.values(blobs));
    await this.blobs.removeAllBut(new Set([...Object.values(catalog.files), ...ofImages.flat()]));
  }

  #read(): Catalog {
    const { data } = catalog.safeParse(fromJsonText(readFileSync(this.#file, "utf8")));
    if (data) return data;
    throw new Failure(
      `${this.#file} is damaged, or is not this release's list of a bundle. Copy it again, or give --folder another folder.`,
    );
  }
}

function pick<Value>(all: Record<string, Value>, keys: readonly string[]): Record<string, Value> {
  return Object.fromEntries(Object.entries(all).filter(([key]) => keys.includes(key)));
}
