import type { Feature } from "../../engine/feature.ts";
import type { SurveyedHost } from "../../engine/survey/preflight.ts";
import { dnsServiceAddress, imagesOf } from "../../spec/index.ts";
import { reservedWorkload } from "../../workload/reserved.ts";
import { Dns } from "./index.ts";

export const dns: Feature = {
  name: "dns",
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  stage: "pods",
  images: (spec) => {
    const { kubeDns, dnsmasqNanny, dnsSidecar, coredns } = imagesOf(spec);
    const names =
      spec.dns.provider === "kube-dns" ? [kubeDns, dnsmasqNanny, dnsSidecar] : [coredns];
    return names.map((name) => ({ name, nodes: "all" }));
  },
  reservedObjects: () => [reservedWorkload("(kube-dns|coredns)")],
  declare: ({ name, options, ...wiring }) => new Dns(name, wiring, options),

  preflight: checkResolvers,
};

function* checkResolvers({ spec, facts }: SurveyedHost): Iterable<string> {
  const leadsBack = (server: string): boolean =>
    /^(127\.|::1$|0\.0\.0\.0$)/.test(server) || server === dnsServiceAddress(spec);
  const unusable = facts.nameservers.length === 0 || facts.nameservers.some(leadsBack);
  if (unusable && spec.dns.upstreamNameservers.length === 0) {
    yield `the host's resolvers (${facts.nameservers.join(", ") || "none"}) would make cluster DNS forward to itself. Set dns.upstreamNameservers.`;
  }
}
