import { posix } from "node:path";
import type { Dispatcher, Response } from "undici";
import { Failure } from "../failure.ts";
import type { Blobs } from "./blobs.ts";
import { bodyOf, get, requireOk, smallBodyOf } from "./http.ts";
import type { Download } from "./needs.ts";

/** Returns the name of the file's blob. */
export async function fetchFile(
  client: Dispatcher,
  { url, checksumUrl }: Download,
  blobs: Blobs,
): Promise<string> {
  const checksums = await smallBodyOf(await getFile(client, checksumUrl), checksumUrl);
  const name = posix.basename(url);
  const sha256 = listedChecksum(checksums.toString(), name);
  if (sha256 === undefined) {
    throw new Failure(`${checksumUrl} has no checksum for ${name}. Check the mirror or proxy.`);
  }
  if (!(await blobs.has(sha256)))
    await blobs.add(sha256, bodyOf(await getFile(client, url), url), url);
  return sha256;
}

async function getFile(client: Dispatcher, url: string): Promise<Response> {
  return requireOk(await get(client, url), url, "Check the version, and mirrors.files.");
}

/** Projects publish a bare digest, or lines of digest and name. download.sh reads the same. */
export function listedChecksum(checksums: string, wanted: string): string | undefined {
  for (const line of checksums.split("\n")) {
    const [digest = "", name = wanted] = line.trim().split(/\s+/);
    if (/^[a-f\d]{64}$/.test(digest) && name.replace(/^.*[*/]/, "") === wanted) return digest;
  }
  return undefined;
}
