import { hash } from "node:crypto";
import type { Repository } from "../../components/download/registry.ts";
import { Failure } from "../failure.ts";
import type { Architecture } from "./architectures.ts";
import type { Blobs } from "./blobs.ts";
import type { ImageName } from "./image-name.ts";
import * as oci from "./oci.ts";

interface Pull {
  readonly name: ImageName;
  readonly architecture: Architecture;
  readonly source: Repository;
  readonly blobs: Blobs;
}

/**
 * Fetches one architecture's part of an image. The index stays as it is published, since its digest
 * may be in the name. `knownRoot` keeps a tag that has moved from giving nodes different images.
 */
export async function fetchImage(
  pull: Pull,
  knownRoot: string | undefined,
): Promise<{ root: string; blobs: string[] }> {
  const { name, architecture, source, blobs } = pull;
  const isDigest = name.reference.startsWith("sha256:");
  const root = isDigest ? oci.blobOf(name.reference) : (knownRoot ?? (await resolveTag(pull)));
  const parts = await fetchTree(pull, root);
  if (parts.length === 0) {
    throw new Failure(
      `${name.full} is not built for linux/${architecture}. Name an image that is, or leave such nodes out with --node.`,
    );
  }
  const content = await blobs.read(root);
  const { mediaType } = oci.parseDocument(oci.manifest, content, source.url("manifests"));
  const index = oci.indexFile(name, { mediaType, digest: `sha256:${root}`, size: content.length });
  const head = [await blobs.addBytes(index), await blobs.addBytes(oci.layoutFile)];
  return { root, blobs: [...head, ...new Set(parts)] };
}

async function resolveTag({ name, source, blobs }: Pull): Promise<string> {
  const path = `manifests/${name.reference}`;
  const response = await source.get(path, oci.manifestTypes);
  const content = await source.http.read(response, source.url(path));
  const stated = /^sha256:([a-f\d]{64})$/.exec(response.headers.get("docker-content-digest") ?? "");
  const root = stated?.[1] ?? hash("sha256", content);
  await blobs.add(root, [content], source.url(path));
  return root;
}

/** The blobs from this manifest down, or none if nothing there is for the architecture. */
async function fetchTree(pull: Pull, root: string): Promise<string[]> {
  const { architecture, source, blobs } = pull;
  const url = await fetchBlob(pull, "manifests", root);
  const manifest = oci.parseDocument(oci.manifest, await blobs.read(root), url);
  const below: string[] = [];
  if ("manifests" in manifest) {
    for (const { digest, platform } of manifest.manifests) {
      if (platform && !oci.runsOn(architecture, platform)) continue;
      below.push(...(await fetchTree(pull, oci.blobOf(digest))));
    }
    return below.length === 0 ? [] : [root, ...below];
  }

  const config = oci.blobOf(manifest.config.digest);
  await fetchBlob(pull, "blobs", config);
  const built = oci.parseDocument(oci.platform, await blobs.read(config), source.url("blobs"));
  if (!oci.runsOn(architecture, built)) return [];
  const layers = manifest.layers.map(({ digest }) => oci.blobOf(digest));
  for (const layer of layers) await fetchBlob(pull, "blobs", layer);
  return [root, config, ...layers];
}

/** Returns the blob's URL. */
async function fetchBlob(
  { source, blobs }: Pull,
  kind: "manifests" | "blobs",
  sha256: string,
): Promise<string> {
  const path = `${kind}/sha256:${sha256}`;
  const url = source.url(path);
  if (await blobs.has(sha256)) return url;
  const response = await source.get(path, kind === "manifests" ? oci.manifestTypes : undefined);
  await blobs.add(sha256, source.http.stream(response, url), url);
  return url;
}
