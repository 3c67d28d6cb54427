import { isWithin, splitHostPort } from "../addresses.ts";
import { asMap, type Check, type Draft, validFields } from "../draft.ts";
import type { Path } from "../json.ts";
import { type Problem, problemAt, quote } from "../problems.ts";
import { ipv6Fields } from "../schema/network.ts";
import { apiServiceAddress, dnsServiceAddress } from "../topology.ts";

export const serverChecks: Check[] = [insideRanges, clusterNames];

interface Server {
  readonly path: Path;
  readonly host: string;
  /** Whether a Service may be meant: the cluster can start, and be restored, without this server. */
  readonly mayBeService: boolean;
}

/** The registries of the images that Keelson itself runs. */
const ownRegistries = ["registry.k8s.io", "docker.io"];

/** The host in a URL, an image's name or "host:port". */
function hostIn(written: string): string {
  const [server = ""] = written
    .trim()
    .replace(/^\w+:\/\//, "")
    .split("/", 1);
  // The schema refuses a login, of which no part may be quoted.
  return written.includes("@") && !written.includes("@sha256:") ? "" : splitHostPort(server).host;
}

/** The servers at a dotted path, where `*` is any key. */
function* serversAt(value: unknown, steps: string[], path: Path = []): Generator<[Path, string]> {
  const [step, ...rest] = steps;
  if (step === undefined) {
    if (typeof value === "string") yield [path, hostIn(value)];
    return;
  }
  for (const key of step === "*" ? Object.keys(asMap(value)) : [step]) {
    yield* serversAt(asMap(value)[key], rest, [...path, key]);
  }
}

function serversOf({ written }: Draft, mayBeService: boolean, ...places: string[]): Server[] {
  return places
    .flatMap((place) => [...serversAt(written, place.split("."))])
    .map(([path, host]) => ({ path, host, mayBeService }));
}

/** The servers that a host dials by itself, outside any pod. */
function hostsServers(draft: Draft): Server[] {
  const mirrors = serversOf(draft, true, "mirrors.registries.*").map((mirror) => ({
    ...mirror,
    mayBeService: !ownRegistries.includes(String(mirror.path.at(-1))),
  }));
  return [
    ...mirrors,
    ...serversOf(draft, false, "mirrors.files", "images.registry", "images.overrides.*"),
    ...serversOf(draft, false, "proxy.url", "backup.s3.endpoint", "api.endpoint"),
  ];
}

function* insideRanges(draft: Draft): Generator<Problem> {
  const { podCidr, serviceCidr } = draft.network;
  const ipv6 = validFields(ipv6Fields, asMap(draft.written.network).ipv6);
  const ranges = [
    ["network.podCidr", podCidr, "pods"],
    ["network.serviceCidr", serviceCidr, "Services"],
    ["network.ipv6.podCidr", ipv6.podCidr, "pods"],
    ["network.ipv6.serviceCidr", ipv6.serviceCidr, "Services"],
  ] as const;
  const [api, dns] = serviceCidr
    ? [apiServiceAddress, dnsServiceAddress].map((of) => of({ network: { serviceCidr } }))
    : [];
  const nameservers = draft.nameservers
    .map(({ path, server = "" }) => ({
      path,
      host: splitHostPort(server).host,
      mayBeService: path[1] === "stubDomains",
    }))
    // conflicts/dns.ts reports a nameserver that is cluster DNS itself.
    .filter(({ host }) => host !== dns);
  const servers = [
    ...nameservers,
    ...hostsServers(draft),
    ...serversOf(draft, false, "ssh.bastion.host", "nodes.*.ssh.bastion.host"),
    ...serversOf(draft, true, "authentication.oidc.*.issuerUrl"),
    ...serversOf(draft, true, "authentication.webhook.url", "authorization.webhook.url"),
  ];
  for (const { path, host, mayBeService } of servers) {
    for (const [key, cidr, owners] of ranges) {
      if (!cidr || !isWithin(host, cidr)) continue;
      if (owners === "Services" && mayBeService && host !== api && host !== dns) continue;
      yield problemAt(
        path,
        `${host} is inside ${key}, ${cidr}, which nodes keep for the cluster's own ${owners}. Use an address outside it, or give a new cluster another range.`,
      );
    }
  }
}

function* clusterNames(draft: Draft): Generator<Problem> {
  const endings = [".svc", `.svc.${draft.network.clusterDomain ?? "cluster.local"}`];
  for (const { path, host } of hostsServers(draft)) {
    if (!endings.some((ending) => host.toLowerCase().replace(/\.$/, "").endsWith(ending))) continue;
    yield problemAt(
      path,
      `${quote(host)} is a name in cluster DNS, which hosts do not use. Use an address, or a name that the hosts resolve.`,
    );
  }
}
