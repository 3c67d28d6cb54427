import type { Spec } from "../../spec/index.ts";
import { drainSeconds, ports } from "./server.ts";

export const corednsPorts = { ...ports, health: 8080, ready: 8181 } as const;

/**
 * There is no `reload`: it would hand a bad edit to every replica at once, where a rollout stops
 * at the first. The spec admits only DNS names and addresses, so nothing here needs quoting.
 */
export function renderCorefile({ dns, network }: Spec): string {
  const servers = [
    clusterServer(network.clusterDomain, dns.upstreamNameservers),
    ...Object.entries(dns.stubDomains).map(([zone, servers]) => stubServer(zone, servers)),
  ];
  return `${servers.flat().join("\n")}\n`;
}

function clusterServer(domain: string, upstreams: readonly string[]): string[] {
  // The longest zone wins, so naming the cluster domain keeps a stub domain above it from taking it.
  return block(`.:${corednsPorts.dns} ${domain}:${corednsPorts.dns}`, [
    "errors",
    ...block(`health :${corednsPorts.health}`, [`lameduck ${drainSeconds}s`]),
    `ready :${corednsPorts.ready}`,
    `prometheus :${corednsPorts.metrics}`,
    ...block(`kubernetes ${domain} in-addr.arpa ip6.arpa`, [
      "pods insecure",
      "fallthrough in-addr.arpa ip6.arpa",
      "ttl 30",
    ]),
    ...forward(upstreams.length > 0 ? upstreams : ["/etc/resolv.conf"]),
    // Cluster records are in memory already, and a cached denial would hide a new Service.
    ...block("cache 30", [`disable success ${domain}`, `disable denial ${domain}`]),
    "loop",
    "loadbalance",
  ]);
}

function stubServer(zone: string, servers: readonly string[]): string[] {
  return block(`${zone}:${corednsPorts.dns}`, [
    "errors",
    `prometheus :${corednsPorts.metrics}`,
    ...forward(servers),
    "cache 30",
    "loop",
  ]);
}

function forward(servers: readonly string[]): string[] {
  return block(`forward . ${servers.join(" ")}`, ["policy sequential", "max_concurrent 1000"]);
}

function block(heading: string, lines: readonly string[]): string[] {
  return [`${heading} {`, ...lines.map((line) => `    ${line}`), "}"];
}
