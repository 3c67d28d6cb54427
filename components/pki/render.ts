import { kubeconfigWith } from "../cluster/kubeconfig.ts";
import { toYaml } from "../spec/index.ts";

export interface KubeconfigParts {
  readonly cluster: string;
  readonly user: string;
  readonly server: string;
  readonly authority: string;
  readonly certificate: string;
  readonly key: string;
}

export function renderKubeconfig(parts: KubeconfigParts): string {
  const { cluster, server } = parts;
  const base64 = (text: string): string => Buffer.from(text).toString("base64");
  const trust = { server, "certificate-authority-data": base64(parts.authority) };
  const login = {
    "client-certificate-data": base64(parts.certificate),
    "client-key-data": base64(parts.key),
  };
  // The user is qualified, so that the kubeconfigs of several clusters can be merged.
  return toYaml(kubeconfigWith([cluster, trust], [`${parts.user}@${cluster}`, login]));
}

/** The first key encrypts. Its name is stored with every Secret, so it must never change. */
export function renderEncryptionConfig(keys: readonly { name: string; secret: string }[]): string {
  const providers = [{ secretbox: { keys: keys.map(({ name, secret }) => ({ name, secret })) } }];
  return toYaml({
    apiVersion: "apiserver.config.k8s.io/v1",
    kind: "EncryptionConfiguration",
    resources: [{ resources: ["secrets"], providers }],
  });
}
