// The part of the catalog that comes from the stack file.
import { mapValues, type Spec } from "../spec/index.ts";
import type { CertificateEntry } from "./catalog.ts";

const authorityNames = { ca: "cluster", etcdCa: "etcd", frontProxyCa: "front-proxy" } as const;

export function userEntries({ pki }: Spec): Record<string, CertificateEntry> {
  return mapValues(pki.users, ({ groups: [group], validity }, name) => ({
    authority: "cluster",
    commonName: name,
    group,
    usages: ["client_auth"],
    validityHours: validity,
  }));
}

export function certificateEntries({ pki }: Spec): Record<string, CertificateEntry> {
  return mapValues(pki.certificates, (entry, name) => ({
    authority: authorityNames[entry.authority],
    commonName: entry.commonName ?? name,
    group: entry.groups[0],
    hosts: entry.hosts,
    services: entry.services,
    // Sorted, since another order would reissue the certificate.
    usages: entry.usages.toSorted().map((usage) => `${usage}_auth` as const),
    validityHours: entry.validity,
  }));
}
