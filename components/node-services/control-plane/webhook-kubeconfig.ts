import type { HostFile } from "../../engine/unit/file-set.ts";
import { paths } from "../../spec/paths.ts";
import { configFile } from "./fragment.ts";

interface Webhook {
  readonly url: string;
  readonly certificateAuthority?: string;
}

/**
 * An API server proves itself with the certificate that it shows to kubelets. Unlike a token, that
 * gives the webhook nothing to replay, and this file names it by path, so it holds no secret.
 */
export function webhookKubeconfig(name: string, { url, certificateAuthority }: Webhook): HostFile {
  const client = `${paths.pki}/apiserver-kubelet-client`;
  const authority = certificateAuthority && Buffer.from(certificateAuthority).toString("base64");
  return kubeconfigFile(
    name,
    { server: url, "certificate-authority-data": authority },
    { "client-certificate": `${client}.crt`, "client-key": `${client}.key` },
  );
}

/** For a webhook on loopback, which asks for no credential. */
export function localWebhookKubeconfig(name: string, url: string): HostFile {
  return kubeconfigFile(name, { server: url }, {});
}

function kubeconfigFile(name: string, cluster: object, user: object): HostFile {
  return configFile(name, {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  });
}
