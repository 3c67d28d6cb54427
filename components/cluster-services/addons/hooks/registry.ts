// Pulls a chart's archive from an OCI registry.
import { hash } from "node:crypto";
import { z } from "zod";
import type { Http } from "../../../download/http.ts";
import { registryUrl, Repository } from "../../../download/registry.ts";
import { fromJsonText } from "../../../spec/index.ts";
import { largestChart } from "./chart-files.ts";

const manifest = z.object({
  layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })),
});
const chartLayers = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];

export async function fromRegistry(
  { repository, name, version }: Record<"repository" | "name" | "version", string>,
  login: Record<string, string>,
  http: Http,
): Promise<Buffer> {
  const { host, pathname } = new URL(repository);
  const path = `${pathname}/${name}`.replace(/^\/+/, "");
  const source = new Repository({ base: registryUrl(host), name: path, login }, http);
  const read = async (path: string, accept?: string): Promise<Buffer> =>
    http.read(await source.get(path, accept), source.url(path), largestChart);
  // A tag may not hold a "+".
  const tag = `manifests/${version.replaceAll("+", "_")}`;
  const text = String(await read(tag, "application/vnd.oci.image.manifest.v1+json"));
  const { layers = [] } = manifest.safeParse(fromJsonText(text)).data ?? {};
  const layer = layers.find(({ mediaType }) => chartLayers.includes(mediaType));
  if (!layer) throw http.fault(source.url(tag), "is no chart. Check its name and version.");
  const blob = `blobs/${layer.digest}`;
  const archive = await read(blob);
  if (`sha256:${hash("sha256", archive)}` === layer.digest) return archive;
  throw http.fault(source.url(blob), "does not match its digest. Check the registry or proxy.");
}
