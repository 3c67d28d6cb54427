import * as pulumi from "@pulumi/pulumi";
import type { Credential } from "../host/credentials.ts";
import type { Authority } from "./authority.ts";
import { deriveEncryptionKey, encryptionKeyName } from "./encryption-key.ts";
import type { Generations } from "./generations.ts";
import type { Issued, KeyPair } from "./issue.ts";
import { type KubeconfigParts, renderEncryptionConfig, renderKubeconfig } from "./render.ts";

export function certificateFile(path: string, { certificate }: Issued): Credential {
  const { certPem, validityStartTime } = certificate;
  return { path, content: certPem, publicPart: certPem, validFrom: validityStartTime };
}

export function bundleFile(path: string, { bundle, active }: Authority): Credential {
  return { ...certificateFile(path, active), content: bundle, publicPart: bundle };
}

/** A leaf and its issuers, for a server whose clients may trust only the root. */
export function fullChainOf({ certificate, chain }: Issued): pulumi.Output<string> {
  return pulumi.concat(certificate.certPem, chain);
}

export function fullChainFile(path: string, leaf: Issued): Credential {
  const content = fullChainOf(leaf);
  return { ...certificateFile(path, leaf), content, publicPart: content };
}

export function privateKeyFile(path: string, key: KeyPair): Credential {
  return { path, content: key.privateKeyPem, publicPart: key.publicKeyPem };
}

export function publicKeyFile(path: string, ...keys: KeyPair[]): Credential {
  const content = pulumi.concat(...keys.map(({ publicKeyPem }) => publicKeyPem));
  return { path, content, publicPart: content };
}

/** STEM.crt and STEM.key. */
export function pairFiles(stem: string, issued: Issued): Credential[] {
  return [certificateFile(`${stem}.crt`, issued), privateKeyFile(`${stem}.key`, issued.key)];
}

export interface KubeconfigSource {
  readonly names: Pick<KubeconfigParts, "cluster" | "user">;
  readonly server: pulumi.Input<string>;
  readonly authority: Authority;
  readonly client: Issued;
}

export function kubeconfigOf(
  { names, server, authority, client }: KubeconfigSource,
  key: pulumi.Output<string> = client.key.privateKeyPem,
): pulumi.Output<string> {
  const { certPem: certificate } = client.certificate;
  return pulumi
    .output({ ...names, server, authority: authority.bundle, certificate, key })
    .apply(renderKubeconfig);
}

export function kubeconfigFile(path: string, source: KubeconfigSource): Credential {
  return {
    ...certificateFile(path, source.client),
    content: kubeconfigOf(source),
    publicPart: kubeconfigOf(source, source.client.key.publicKeyPem),
  };
}

export function encryptionFile(path: string, { trusted }: Generations<KeyPair>): Credential {
  const render = (secretOf: (key: KeyPair) => pulumi.Output<string>): pulumi.Output<string> => {
    const keys = [...trusted].map(([generation, key]) => ({
      name: key.publicKeyPem.apply((pem) => encryptionKeyName(generation, pem)),
      secret: secretOf(key),
    }));
    return pulumi.output(keys).apply(renderEncryptionConfig);
  };
  return {
    path,
    content: render((key) => key.privateKeyPem.apply(deriveEncryptionKey)),
    publicPart: render((key) => key.publicKeyPem),
  };
}
