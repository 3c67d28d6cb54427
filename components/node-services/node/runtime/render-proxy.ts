import { isIP } from "node:net";
import type { HostFile } from "../../../engine/unit/file-set.ts";
import {
  addressesOf,
  downloadsOf,
  imagesOf,
  isWithin,
  podRanges,
  serviceRanges,
  type Spec,
} from "../../../spec/index.ts";

/** systemd and egress.sh read them in this order, and a later value wins. */
export const proxyFiles = {
  server: "/etc/containerd/proxy.env",
  nodes: "/etc/containerd/proxy-nodes.env",
  login: "/etc/containerd/proxy-login.env",
} as const;

export const proxyVariables = (url: string): string => `HTTP_PROXY=${url}\nHTTPS_PROXY=${url}\n`;

const noProxy = (entries: string[]): string => `NO_PROXY=${[...new Set(entries)].join(",")}\n`;
const hostOf = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, "");

/**
 * A new node must not restart containerd on the others, so the list of all nodes waits for its next
 * start. Only a node that serves images is needed at once, and that one is in the first file too.
 */
export function renderProxy(spec: Spec): HostFile[] {
  if (spec.proxy === undefined) return [];
  const nodes = nodeHosts(spec);
  const registries = registryUrls(spec).map(hostOf);
  const lasting = [...lastingExceptions(spec), ...registries.filter((at) => nodes.includes(at))];
  // curl knows no ranges before 7.86, so the addresses that it will dial are spelt out.
  const servers = [spec.mirrors.files, spec.backup.s3?.endpoint]
    .flatMap((url) => (url === undefined ? [] : hostOf(url)))
    .filter((host) => isIP(host) !== 0 && isDirect(spec, host));
  return [
    { path: proxyFiles.server, content: proxyVariables(spec.proxy.url) + noProxy(lasting) },
    {
      path: proxyFiles.nodes,
      content: noProxy([...lasting, ...servers, ...nodes]),
      effect: "none",
    },
  ];
}

/** A URL that the host fetches through the proxy anyway, with which it tries new settings. */
export function proxySettings(spec: Spec): Record<string, string> {
  if (spec.proxy === undefined) return {};
  const [registry = ""] = imagesOf(spec).pause.split("/");
  const probe = [
    `${spec.mirrors.registries[registry] ?? `https://${registry}`}/v2/`,
    downloadsOf(spec).runc.checksumUrl,
  ].find((url) => !isDirect(spec, hostOf(url)));
  return probe === undefined ? {} : { PROXY_PROBE_URL: probe };
}

/** CNI plugins inherit containerd's variables, and some of them call the API. */
function lastingExceptions(spec: Spec): string[] {
  const { api, network, proxy } = spec;
  return [
    ...["localhost", "127.0.0.1", "127.0.0.0/8", "::1", "svc", network.clusterDomain],
    ...podRanges(spec),
    ...serviceRanges(spec),
    ...[api.endpoint?.host, api.floatingAddress].filter((host) => host !== undefined),
    ...(proxy?.noProxy ?? []),
  ];
}

function nodeHosts({ nodes }: Spec): string[] {
  return nodes.flatMap((node) => [node.name, ...addressesOf(node)]);
}

function registryUrls(spec: Spec): string[] {
  const { images, mirrors } = spec;
  const names = [
    ...Object.values(imagesOf(spec)),
    ...Object.keys({ ...images.credentials, ...images.certificateAuthorities }),
  ];
  return [...names.map((name) => `https://${name}`), ...Object.values(mirrors.registries)];
}

function isDirect(spec: Spec, host: string): boolean {
  return [...lastingExceptions(spec), ...nodeHosts(spec)].some(
    (entry) => host === entry || host.endsWith(`.${entry}`) || isWithin(host, entry),
  );
}
