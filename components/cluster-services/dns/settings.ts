import type { Spec } from "../../spec/index.ts";

/** The content of the `kube-dns` ConfigMap. */
export function renderSettings({ dns }: Spec): Record<string, string> {
  const { stubDomains, upstreamNameservers } = dns;
  const federations = Object.entries(dns.federations).map(([name, domain]) => `${name}=${domain}`);
  return {
    ...(Object.keys(stubDomains).length > 0 && { stubDomains: JSON.stringify(stubDomains) }),
    ...(upstreamNameservers.length > 0 && {
      upstreamNameservers: JSON.stringify(upstreamNameservers),
    }),
    ...(federations.length > 0 && { federations: federations.join(",") }),
  };
}
