import { isIP } from "node:net";
import type * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import type { Spec } from "../spec/index.ts";
import { type CertificateEntry, namesOf } from "./catalog.ts";

export type KeyPair = Pick<tls.PrivateKey, "privateKeyPem" | "publicKeyPem">;

export interface Issued {
  readonly key: KeyPair;
  readonly certificate: Pick<
    tls.LocallySignedCert,
    "certPem" | "validityStartTime" | "validityEndTime"
  >;
  /** What a server sends after its own certificate: a user's CA and its issuers, or bridges. */
  readonly chain: pulumi.Input<string>;
}

/** What a revocation needs to know of a certificate that can log in. */
export interface Client extends Pick<CertificateEntry, "authority" | "commonName" | "group"> {
  readonly hours: number;
  readonly pem: pulumi.Output<string>;
  readonly end: pulumi.Output<string>;
}

const tenYearsInHours = 87_600;

export const authorityFields = {
  isCaCertificate: true,
  allowedUses: ["cert_signing", "crl_signing", "digital_signature"],
  validityPeriodHours: tenYearsInHours,
};

// A provider upgrade has replaced requests that held an empty list.
const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

export function createKey(name: string, opts: pulumi.CustomResourceOptions): tls.PrivateKey {
  return new tls.PrivateKey(name, { algorithm: "ECDSA", ecdsaCurve: "P256" }, opts);
}

export function createAuthority(
  name: string,
  commonName: string,
  key: KeyPair,
  opts: pulumi.CustomResourceOptions,
): tls.SelfSignedCert {
  return new tls.SelfSignedCert(
    name,
    { privateKeyPem: key.privateKeyPem, subject: { commonName }, ...authorityFields },
    opts,
  );
}

export function createLeaf(
  name: string,
  { spec, entry, authority }: { spec: Spec; entry: CertificateEntry; authority: Issued },
  { parent, approved }: { parent: pulumi.Resource; approved: Promise<pulumi.Resource[]> },
): Issued {
  const names = namesOf(entry, spec);
  const key = createKey(name, { parent });
  const request = new tls.CertRequest(
    name,
    {
      privateKeyPem: key.privateKeyPem,
      subject: { commonName: entry.commonName, organization: entry.group },
      dnsNames: unlessEmpty(names.filter((name) => isIP(name) === 0)),
      ipAddresses: unlessEmpty(names.filter((name) => isIP(name) !== 0)),
    },
    { parent },
  );
  const certificate = new tls.LocallySignedCert(
    name,
    {
      certRequestPem: request.certRequestPem,
      caCertPem: authority.certificate.certPem,
      caPrivateKeyPem: authority.key.privateKeyPem,
      allowedUses: ["digital_signature", ...entry.usages],
      ...lifetimeOf(entry, spec),
    },
    { parent, dependsOn: approved },
  );
  return { key, certificate, chain: authority.chain };
}

export function clientOf(entry: CertificateEntry, { certificate }: Issued, { pki }: Spec): Client {
  const { authority, commonName, group, validityHours: hours = pki.leafValidityHours } = entry;
  const { certPem: pem, validityEndTime: end } = certificate;
  return { authority, commonName, group, hours, pem, end };
}

function lifetimeOf(
  { validityHours }: CertificateEntry,
  { pki }: Spec,
): Pick<tls.LocallySignedCertArgs, "validityPeriodHours" | "earlyRenewalHours"> {
  // The stack's window may be longer than an entry's own life, and every run would then renew it.
  const longestWindow = validityHours === undefined ? Infinity : Math.floor(validityHours / 3);
  return {
    validityPeriodHours: validityHours ?? pki.leafValidityHours,
    earlyRenewalHours: Math.min(pki.renewBeforeHours, longestWindow),
  };
}
