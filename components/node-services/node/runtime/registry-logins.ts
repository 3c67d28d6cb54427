import * as pulumi from "@pulumi/pulumi";
import type { Secret } from "../../../engine/feature.ts";
import { formatPath, type Spec } from "../../../spec/index.ts";

/**
 * The logins of `images.credentials`, the same for every node. The kubelet reads its copy for every
 * pod, and images.sh the other for what Keelson pulls, which begins before there is a kubelet.
 * containerd's own `registry.configs` would serve both, but is due for removal.
 */
export function registryLogins(spec: Spec): Secret[] {
  const logins = Object.entries(spec.images.credentials);
  if (logins.length === 0) return [];
  const auths = logins.map(([registry, { username, password }]) => {
    if (password === undefined) throw missingPassword(registry);
    return [registry, { auth: Buffer.from(`${username}:${password}`).toString("base64") }] as const;
  });
  const text = JSON.stringify({ auths: Object.fromEntries(auths) });
  const files = [
    { unit: "runtime", path: "/etc/containerd/registry-logins.json" },
    { unit: "kubelet", path: "/var/lib/kubelet/config.json" },
  ];
  return [{ name: "registry-logins", text, files }];
}

function missingPassword(registry: string): Error {
  const path = formatPath(["images", "credentials", registry, "password"]);
  return new pulumi.RunError(
    `${path}: is missing. Set it with \`pulumi config set --secret --path '${path}'\`.`,
  );
}
