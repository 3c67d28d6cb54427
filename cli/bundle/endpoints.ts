import { basicAuth } from "../../components/download/http.ts";
import { type Endpoint, registryUrl } from "../../components/download/registry.ts";
import type { Spec } from "../../components/spec/index.ts";
import type { ImageName } from "./image-name.ts";

/** Where containerd would look, in its order: the mirror, then the registry itself. */
export function endpointsOf(
  { images, mirrors }: Spec,
  { registry, repository: name }: ImageName,
): (Endpoint & { authority: string | undefined })[] {
  const login = basicAuth(images.credentials[registry]);
  const authority = images.certificateAuthorities[registry];
  const origin = { base: registryUrl(registry), name, login, authority };
  const url = mirrors.registries[registry];
  if (url === undefined) return [origin];
  // What follows /v2 is a project, which goes before the repository's name.
  const [, base = url, project = ""] = /^(\w+:\/\/.+)\/v2\/(.*)$/.exec(`${url}/`) ?? [];
  const mirror = { base, name: project + name, query: `?ns=${encodeURIComponent(registry)}` };
  return [{ ...mirror, login, authority: mirrors.certificateAuthority }, origin];
}
