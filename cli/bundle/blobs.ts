import { hash, randomBytes } from "node:crypto";
import { readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "../failure.ts";
import { sha256OfFile } from "../files/sha256.ts";

type Content = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Files named by their SHA-256. A blob appears whole and verified, or not at all. */
export class Blobs {
  readonly added = { blobs: 0, bytes: 0 };
  readonly #folder: string;
  readonly #checksums = new Map<string, Promise<string>>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  path(sha256: string): string {
    return join(this.#folder, sha256);
  }

  /** Verifies the blob once in a run, since copying the folder may have damaged it. */
  async has(sha256: string): Promise<boolean> {
    const actual = this.#checksums.get(sha256) ?? sha256OfFile(this.path(sha256)).catch(() => "");
    this.#checksums.set(sha256, actual);
    return (await actual) === sha256;
  }

  async size(sha256: string): Promise<number> {
    return (await stat(this.path(sha256))).size;
  }

  read(sha256: string): Promise<Buffer> {
    return readFile(this.path(sha256));
  }

  /** `source` names the content in the error for a wrong checksum. */
  async add(sha256: string, content: Content, source: string): Promise<void> {
    const partial = this.path(`.partial-${randomBytes(6).toString("hex")}`);
    try {
      // Not a pipeline: it can fail before its stream opens the file, which then appears after `rm`.
      await writeFile(partial, content, { flush: true });
      const actual = await sha256OfFile(partial);
      if (actual !== sha256) {
        throw new Failure(
          `${source} has the checksum ${actual}, but ${sha256} is published. It was not kept; check the mirror or proxy.`,
        );
      }
      await rename(partial, this.path(sha256));
    } finally {
      await rm(partial, { force: true });
    }
    this.#checksums.set(sha256, Promise.resolve(sha256));
    this.added.blobs += 1;
    this.added.bytes += await this.size(sha256);
  }

  /** Stores content that has no published checksum, and returns its SHA-256. */
  async addBytes(content: Uint8Array): Promise<string> {
    const sha256 = hash("sha256", content);
    if (!(await this.has(sha256))) await this.add(sha256, [content], "The text");
    return sha256;
  }

  /** Also removes the partial files of an interrupted run. */
  async removeAllBut(wanted: ReadonlySet<string>): Promise<void> {
    for (const name of await readdir(this.#folder)) {
      if (/^([a-f\d]{64}$|\.partial-)/.test(name) && !wanted.has(name)) await rm(this.path(name));
    }
  }
}
