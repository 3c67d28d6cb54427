import * as pulumi from "@pulumi/pulumi";
import type { HostCredentials } from "../host/credentials.ts";
import { declareSecretText } from "../host/secret-text.ts";
import { formatPath, type Spec } from "../spec/index.ts";

/**
 * The logins of `images.credentials`, the same for every node. The kubelet reads its copy for every
 * pod, and images.sh the other for what Keelson pulls, which begins before there is a kubelet.
 * containerd's own `registry.configs` would serve both, but is due for removal.
 */
export function registryLogins(name: string, spec: Spec, parent: pulumi.Resource): HostCredentials {
  const logins = Object.entries(spec.images.credentials);
  if (logins.length === 0) return {};
  const auths = logins.map(([registry, { username, password }]) => {
    if (password === undefined) throw missingPassword(registry);
    return [registry, { auth: Buffer.from(`${username}:${password}`).toString("base64") }] as const;
  });
  const text = JSON.stringify({ auths: Object.fromEntries(auths) });

  const file = declareSecretText(`${name}/registry-logins`, text, parent);
  return {
    runtime: [{ path: "/etc/containerd/registry-logins.json", ...file }],
    kubelet: [{ path: "/var/lib/kubelet/config.json", ...file }],
  };
}

function missingPassword(registry: string): Error {
  const path = formatPath(["images", "credentials", registry, "password"]);
  return new pulumi.RunError(
    `${path}: is missing. Set it with \`pulumi config set --secret --path '${path}'\`.`,
  );
}
