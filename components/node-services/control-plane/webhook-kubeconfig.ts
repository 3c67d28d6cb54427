import { kubeconfigWith } from "../../cluster/kubeconfig.ts";
import type { HostFile } from "../../engine/unit/file-set.ts";
import { paths } from "../../spec/paths.ts";
import { configFile } from "./fragment.ts";
import type { Server } from "./render-identity-servers.ts";

/**
 * An API server proves itself with the certificate that it shows to kubelets. Unlike a token, that
 * gives the webhook nothing to replay, and this file names it by path, so it holds no secret.
 */
export function webhookKubeconfig(name: string, { url, certificateAuthority }: Server): HostFile {
  const client = `${paths.pki}/apiserver-kubelet-client`;
  const authority = certificateAuthority && Buffer.from(certificateAuthority).toString("base64");
  const server = { server: url, "certificate-authority-data": authority };
  const login = { "client-certificate": `${client}.crt`, "client-key": `${client}.key` };
  return configFile(name, kubeconfigWith([name, server], [name, login]));
}

/** For a webhook on loopback, which asks for no credential. */
export function localWebhookKubeconfig(name: string, url: string): HostFile {
  return configFile(name, kubeconfigWith([name, { server: url }], [name, {}]));
}
