import { posix } from "node:path";
import type { Http } from "../../components/download/http.ts";
import { Failure } from "../failure.ts";
import type { Blobs } from "./blobs.ts";
import type { Download } from "./needs.ts";

/** Returns the name of the file's blob. */
export async function fetchFile(
  http: Http,
  { url, checksumUrl }: Download,
  blobs: Blobs,
): Promise<string> {
  const checksums = await http.read(await http.get(checksumUrl), checksumUrl);
  const name = posix.basename(url);
  const sha256 = listedChecksum(checksums.toString(), name);
  if (sha256 === undefined) {
    throw new Failure(`${checksumUrl} has no checksum for ${name}. Check the mirror or proxy.`);
  }
  if (!(await blobs.has(sha256)))
    await blobs.add(sha256, http.stream(await http.get(url), url), url);
  return sha256;
}

/** Projects publish a bare digest, or lines of digest and name. download.sh reads the same. */
export function listedChecksum(checksums: string, wanted: string): string | undefined {
  for (const line of checksums.split("\n")) {
    const [digest = "", name = wanted] = line.trim().split(/\s+/);
    if (/^[a-f\d]{64}$/.test(digest) && name.replace(/^.*[*/]/, "") === wanted) return digest;
  }
  return undefined;
}
