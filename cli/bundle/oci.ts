// The documents of an image, in the OCI's format or in Docker's schema 2.
import { z } from "zod";
import { fromJsonText } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import type { Architecture } from "./architectures.ts";
import type { ImageName } from "./image-name.ts";

const ociIndex = "application/vnd.oci.image.index.v1+json";
const ociManifest = "application/vnd.oci.image.manifest.v1+json";
export const manifestTypes = [
  ociIndex,
  ociManifest,
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

export const platform = z.object({
  os: z.string(),
  architecture: z.string(),
  variant: z.string().optional(),
});
const descriptor = z.object({
  digest: z.string().regex(/^sha256:[a-f\d]{64}$/),
  platform: platform.optional(),
});
export const manifest = z.union([
  z.object({ mediaType: z.string().default(ociIndex), manifests: z.array(descriptor) }),
  z.object({
    mediaType: z.string().default(ociManifest),
    config: descriptor,
    layers: z.array(descriptor),
  }),
]);

export const blobOf = (digest: string): string => digest.replace("sha256:", "");

export function parseDocument<Shape>(shape: z.ZodType<Shape>, content: Buffer, url: string): Shape {
  const { data } = shape.safeParse(fromJsonText(content.toString()));
  if (data !== undefined) return data;
  throw new Failure(
    `${url} is not part of an OCI or Docker schema 2 image. Check the image's name, and the mirror or proxy.`,
  );
}

/** containerd takes the plain variant of its architecture, whatever the processor can do. */
export function runsOn(
  architecture: Architecture,
  { os, architecture: built, variant = "" }: z.output<typeof platform>,
): boolean {
  const plain = { amd64: "v1", arm64: "v8" }[architecture];
  return os === "linux" && built === architecture && ["", plain].includes(variant);
}

export const layoutFile = Buffer.from(JSON.stringify({ imageLayoutVersion: "1.0.0" }));

/** An archive's index.json, which gives the image the names that a pull would. */
export function indexFile(
  { registry, repository, full }: ImageName,
  root: { mediaType: string; digest: string; size: number },
): Buffer {
  const names = new Set([full, `${registry}/${repository}@${root.digest}`]);
  const manifests = [...names].map((name) => ({
    ...root,
    annotations: { "io.containerd.image.name": name },
  }));
  return Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType: ociIndex, manifests }));
}
