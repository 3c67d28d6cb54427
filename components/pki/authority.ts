import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import type { Generations } from "./generations.ts";
import { authorityFields, type Issued } from "./issue.ts";

/** An authority, which during a rotation is two CAs. */
export interface Authority extends Generations<Issued> {
  /** The certificates of all that are trusted, in PEM form. The signer's is first. */
  readonly bundle: pulumi.Output<string>;
}

export function authorityOf(generations: Generations<Issued>, bridges: Bridges = []): Authority {
  const { active, trusted } = generations;
  const certificates = [...trusted.values()].map(({ certificate }) => certificate.certPem);
  return {
    active: { ...active, chain: pulumi.concat(active.chain, ...bridges) },
    trusted,
    bundle: pulumi.concat(...certificates),
  };
}

/** Newest first. */
export type Bridges = readonly pulumi.Output<string>[];

/**
 * A CA's certificate as its predecessor signs it. Servers send it along, since most pods read the
 * CA once, when they start. The Stash keeps it after the predecessor's key has gone.
 */
export function declareBridge(
  name: string,
  { commonName, from, to }: { commonName: string; from?: Issued; to?: Issued },
  opts: pulumi.CustomResourceOptions,
): pulumi.Output<string> {
  let input: pulumi.Input<string> = "";
  if (from && to) {
    const subject = { commonName };
    const request = new tls.CertRequest(
      name,
      { privateKeyPem: to.key.privateKeyPem, subject },
      opts,
    );
    const signing = {
      caCertPem: from.certificate.certPem,
      caPrivateKeyPem: from.key.privateKeyPem,
    };
    const fields = { certRequestPem: request.certRequestPem, ...signing, ...authorityFields };
    input = new tls.LocallySignedCert(name, fields, opts).certPem;
  }
  const kept = new pulumi.Stash(name, { input }, { ...opts, ignoreChanges: ["input"] });
  return kept.output.apply((pem: string | undefined) => pem ?? "");
}
