import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Failure } from "../failure.ts";

type Content = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export const sha256Of = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

/** Files named by their SHA-256. One appears whole and verified, or not at all. */
export class Blobs {
  readonly added = { blobs: 0, bytes: 0 };
  readonly #folder: string;
  readonly #verdicts = new Map<string, Promise<boolean>>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  path(sha256: string): string {
    return join(this.#folder, sha256);
  }

  /** Reads the blob once in a run, since the folder may have travelled. */
  has(sha256: string): Promise<boolean> {
    const verdict = this.#verdicts.get(sha256) ?? this.#isSound(sha256);
    this.#verdicts.set(sha256, verdict);
    return verdict;
  }

  async hasAll(all: readonly string[]): Promise<boolean> {
    for (const sha256 of all) if (!(await this.has(sha256))) return false;
    return true;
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
    const hash = createHash("sha256");
    async function* hashed(): AsyncIterable<Uint8Array> {
      for await (const chunk of content) {
        hash.update(chunk);
        yield chunk;
      }
    }
    try {
      // A pipeline may fail before its stream has opened the file, which then outlives the removal.
      await writeFile(partial, hashed(), { flush: true });
      const actual = hash.digest("hex");
      if (actual !== sha256) {
        throw new Failure(
          `${source} has the checksum ${actual}, but ${sha256} is published. It was not kept; check the mirror or proxy.`,
        );
      }
      await rename(partial, this.path(sha256));
    } finally {
      await rm(partial, { force: true });
    }
    this.#verdicts.set(sha256, Promise.resolve(true));
    this.added.blobs += 1;
    this.added.bytes += await this.size(sha256);
  }

  /** Keeps a small text, and returns its name. */
  async keep(content: Uint8Array): Promise<string> {
    const sha256 = sha256Of(content);
    if (!(await this.has(sha256))) await this.add(sha256, [content], "The text");
    return sha256;
  }

  /** Also what an interrupted run left. */
  async removeAllBut(wanted: ReadonlySet<string>): Promise<void> {
    for (const name of await readdir(this.#folder)) {
      if (/^([a-f\d]{64}$|\.partial-)/.test(name) && !wanted.has(name)) await rm(this.path(name));
    }
  }

  async #isSound(sha256: string): Promise<boolean> {
    const hash = createHash("sha256");
    try {
      await pipeline(createReadStream(this.path(sha256)), hash);
    } catch {
      return false;
    }
    return hash.digest("hex") === sha256;
  }
}
