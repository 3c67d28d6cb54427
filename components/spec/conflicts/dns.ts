import { splitHostPort } from "../addresses.ts";
import { asMap, type Check, type Draft, validFields } from "../draft.ts";
import { fromJsonText } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { dnsFields } from "../schema/dns.ts";
import { normaliseDomain } from "../schema/names.ts";
import { dnsServiceAddress } from "../topology.ts";

export const dnsChecks: Check[] = [dnsLoops, providerLimits];

function* dnsLoops({ written, network, nameservers }: Draft): Generator<Problem> {
  const { clusterDomain, serviceCidr } = network;
  for (const key of Object.keys(asMap(fromJsonText(asMap(written.dns).stubDomains)))) {
    const domain = normaliseDomain(key);
    if (domain && clusterDomain && `.${domain}`.endsWith(`.${clusterDomain}`)) {
      yield problemAt(
        ["dns", "stubDomains", key],
        `would take names in the cluster domain, ${clusterDomain}, away from cluster DNS. Remove it, or change network.clusterDomain.`,
      );
    }
  }
  const ownAddress = serviceCidr && dnsServiceAddress({ network: { serviceCidr } });
  for (const { path, server } of nameservers) {
    if (server && splitHostPort(server).host === ownAddress) {
      yield problemAt(
        path,
        `${ownAddress} is the address of cluster DNS, which would forward to itself. Use another server.`,
      );
    }
  }
}

function* providerLimits({ written, nameservers }: Draft): Generator<Problem> {
  const { provider, federations = {} } = validFields(dnsFields, written.dns);
  if (provider === "coredns" && Object.keys(federations).length > 0) {
    yield problemAt(
      ["dns", "federations"],
      "CoreDNS does not serve federations. Set dns.provider to kube-dns, or remove them.",
    );
  }
  if (provider !== "kube-dns") return;
  // kube-dns accepts this form, but hands its brackets on to dnsmasq, which then does not start.
  for (const { path, server } of nameservers) {
    if (server?.startsWith("[")) {
      yield problemAt(
        path,
        `kube-dns cannot give an IPv6 server a port. Write ${splitHostPort(server).host} for port 53, use an IPv4 address, or set dns.provider to coredns.`,
      );
    }
  }
}
