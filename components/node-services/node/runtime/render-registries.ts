import { stringify as toToml } from "smol-toml";
import type { HostFile } from "../../../engine/unit/file-set.ts";
import type { Spec } from "../../../spec/index.ts";

export const registriesFolder = "/etc/containerd/certs.d";
/** egress.sh gives it to curl as well. */
const mirrorAuthorityPath = "/etc/containerd/mirror-ca.crt";

/** Mirrors and CAs. containerd reads them for each pull, and needs a CA before the file that names it. */
export function renderRegistries(spec: Spec): HostFile[] {
  const { images, mirrors } = spec;
  const names = Object.keys({ ...mirrors.registries, ...images.certificateAuthorities });
  return [
    ...fileOf(mirrorAuthorityPath, mirrors.certificateAuthority),
    ...names.flatMap((registry) => renderRegistry(spec, registry)),
  ];
}

function renderRegistry({ images, mirrors }: Spec, registry: string): HostFile[] {
  const folder = `${registriesFolder}/${registry}`;
  const authority = images.certificateAuthorities[registry];
  const url = mirrors.registries[registry];
  // With a CA, containerd would try TLS on a plain mirror first.
  const isVerified = mirrors.certificateAuthority !== undefined && url?.startsWith("https:");
  const mirror = {
    capabilities: ["pull", "resolve"],
    // containerd would append a second /v2 to a project's path, such as Harbor's /v2/PROJECT.
    ...(url &&
      new URL(url).pathname.includes("/v2/") &&
      !url.endsWith("/v2") && { override_path: true }),
    ...(isVerified && { ca: mirrorAuthorityPath }),
  };
  const hosts = {
    ...(authority && { ca: `${folder}/ca.crt` }),
    ...(url && { host: { [url]: mirror } }),
  };
  return [
    ...fileOf(`${folder}/ca.crt`, authority),
    ...fileOf(`${folder}/hosts.toml`, toToml(hosts)),
  ];
}

function fileOf(path: string, content: string | undefined): HostFile[] {
  return content === undefined ? [] : [{ path, content, effect: "none" }];
}
