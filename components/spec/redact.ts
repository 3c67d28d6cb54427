import { isMap } from "./json.ts";
import type { Spec } from "./resolve.ts";

/** Keelson's own credentials, and those of a registry in containerd's configuration. */
export function isSecretKey(key: string): boolean {
  return /^(privateKey|recoveryKey|secretAccessKey|.*password|auth|authorization|identitytoken)$/i.test(
    key,
  );
}

export function toRedactedJson(spec: Spec): string {
  // A label called "auth" is no secret.
  const labels = new Set<unknown>([...spec.nodes, ...spec.lostNodes].map((node) => node.labels));
  function redact(this: unknown, key: string, value: unknown): unknown {
    const isSecretData = isMap(this) && this.kind === "Secret" && /^(data|stringData)$/.test(key);
    // In an exported Secret, this annotation repeats the data.
    const isCopy = key === "kubectl.kubernetes.io/last-applied-configuration";
    if (isSecretData || isCopy || this === spec.addonSecrets) return "[secret]";
    if (isMap(value) || labels.has(this)) return value;
    const holdsKey = typeof value === "string" && value.includes("PRIVATE KEY");
    return holdsKey || isSecretKey(key) ? "[secret]" : value;
  }
  return JSON.stringify(spec, redact, 2);
}
