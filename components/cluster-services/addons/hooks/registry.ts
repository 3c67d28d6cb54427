// Pulls a chart's archive from an OCI registry.
import { createHash } from "node:crypto";
import type { Response } from "undici";
import { z } from "zod";
import { fromJsonText } from "../../../spec/index.ts";
import { HookError } from "./error.ts";
import { bodyOf, type Get, shown } from "./http.ts";

const accept = "application/vnd.oci.image.manifest.v1+json";
const manifest = z.object({
  layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })),
});
const grant = z.object({ token: z.string().optional(), access_token: z.string().optional() });
const chartLayers = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];

export async function fromRegistry(
  { repository, name, version }: Record<"repository" | "name" | "version", string>,
  login: string | undefined,
  get: Get,
): Promise<Buffer> {
  const { host, pathname } = new URL(repository);
  const path = `${pathname}/${name}`.replace(/^\/+/, "");
  const base = `https://${host === "docker.io" ? "registry-1.docker.io" : host}/v2/${path}/`;
  // A tag may not hold a "+".
  const url = new URL(`manifests/${version.replaceAll("+", "_")}`, base);
  let authorization: string | undefined;
  let response = await get(url, { accept, authorization });
  if (response.status === 401 && new URL(response.url).origin === url.origin) {
    const challenge = response.headers.get("www-authenticate") ?? "";
    await response.body?.cancel();
    authorization = /^bearer /i.test(challenge)
      ? await tokenFor(challenge, path, login, get)
      : login;
    response = await get(url, { accept, authorization });
  }
  const { layers = [] } = manifest.safeParse(await jsonOf(response, url)).data ?? {};
  const layer = layers.find(({ mediaType }) => chartLayers.includes(mediaType));
  if (!layer) throw new HookError(`${shown(url)} is no chart. Check its name and version.`);
  const blob = new URL(`blobs/${layer.digest}`, base);
  const archive = await bodyOf(await get(blob, { authorization }), blob);
  const digest = `sha256:${createHash("sha256").update(archive).digest("hex")}`;
  if (digest === layer.digest) return archive;
  throw new HookError(`${shown(blob)} does not match its digest. Check the registry or proxy.`);
}

async function tokenFor(
  challenge: string,
  path: string,
  login: string | undefined,
  get: Get,
): Promise<string> {
  const field = (name: string): string | undefined =>
    new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1];
  const realm = URL.parse(field("realm") ?? "");
  if (realm?.protocol !== "https:") {
    throw new HookError("its registry names no safe place to log in. Check its token service.");
  }
  const service = field("service");
  if (service !== undefined) realm.searchParams.set("service", service);
  realm.searchParams.set("scope", field("scope") ?? `repository:${path}:pull`);
  const { data } = grant.safeParse(await jsonOf(await get(realm, { authorization: login }), realm));
  return `Bearer ${[data?.token, data?.access_token].find(Boolean) ?? ""}`;
}

const jsonOf = async (response: Response, url: URL): Promise<unknown> =>
  fromJsonText((await bodyOf(response, url)).toString());
