import * as pulumi from "@pulumi/pulumi";
import type { EncryptionKey } from "../cluster/recovery.ts";
import type { Credential } from "../engine/unit/credentials.ts";
import type { Authority } from "./authority.ts";
import { deriveEncryptionKey, encryptionKeyName } from "./encryption-key.ts";
import type { Generations } from "./generations.ts";
import type { Issued, KeyPair } from "./issue.ts";
import { type KubeconfigParts, renderEncryptionConfig, renderKubeconfig } from "./render.ts";

type Content = Omit<Credential, "path">;

export function certificateFile({ certificate }: Issued): Content {
  const { certPem, validityStartTime } = certificate;
  return { content: certPem, publicPart: certPem, validFrom: validityStartTime };
}

export function bundleFile({ bundle, active }: Authority): Content {
  return { ...certificateFile(active), content: bundle, publicPart: bundle };
}

/** A leaf and its issuers, for a server whose clients may trust only the root. */
export function fullChainOf({ certificate, chain }: Issued): pulumi.Output<string> {
  return pulumi.concat(certificate.certPem, chain);
}

export function fullChainFile(leaf: Issued): Content {
  const content = fullChainOf(leaf);
  return { ...certificateFile(leaf), content, publicPart: content };
}

export function privateKeyFile(key: KeyPair): Content {
  return { content: key.privateKeyPem, publicPart: key.publicKeyPem };
}

export function publicKeyFile(...keys: KeyPair[]): Content {
  const content = pulumi.concat(...keys.map(({ publicKeyPem }) => publicKeyPem));
  return { content, publicPart: content };
}

interface KubeconfigSource {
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

export function kubeconfigFile(source: KubeconfigSource): Content {
  return {
    ...certificateFile(source.client),
    content: kubeconfigOf(source),
    publicPart: kubeconfigOf(source, source.client.key.publicKeyPem),
  };
}

const encryptionSecretOf = (key: KeyPair): pulumi.Output<string> =>
  key.privateKeyPem.apply(deriveEncryptionKey);

/** The keys of the API server's EncryptionConfiguration. The first one encrypts. */
export function encryptionKeysOf(
  { trusted }: Generations<KeyPair>,
  secretOf = encryptionSecretOf,
): pulumi.Output<EncryptionKey[]> {
  return pulumi.output(
    [...trusted].map(([generation, key]) => ({
      name: key.publicKeyPem.apply((pem) => encryptionKeyName(generation, pem)),
      secret: secretOf(key),
    })),
  );
}

export function encryptionFile(keys: Generations<KeyPair>): Content {
  return {
    content: encryptionKeysOf(keys).apply(renderEncryptionConfig),
    publicPart: encryptionKeysOf(keys, (key) => key.publicKeyPem).apply(renderEncryptionConfig),
  };
}
