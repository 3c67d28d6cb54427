import type { types } from "@pulumi/kubernetes";

export const configVolumeName = "config-files";

/**
 * Files that a pod carries in its own annotations. A mounted ConfigMap would hand an edit to all
 * pods at once: kube-proxy then exits, and a DNS server reads it when it restarts.
 */
export function configVolume(files: Readonly<Record<string, string>>): {
  annotations: Record<string, string>;
  volume: types.input.core.v1.Volume;
} {
  const keyOf = (file: string): string => `config.keelson.io/${file}`;
  const entries = Object.entries(files);
  const items = entries.map(([path]) => ({
    path,
    fieldRef: { apiVersion: "v1", fieldPath: `metadata.annotations['${keyOf(path)}']` },
  }));
  return {
    annotations: Object.fromEntries(entries.map(([file, text]) => [keyOf(file), text])),
    volume: { name: configVolumeName, downwardAPI: items.length > 0 ? { items } : {} },
  };
}
