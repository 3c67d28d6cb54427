import { createHash } from "node:crypto";
import type { types } from "@pulumi/kubernetes";

export const configVolumeName = "config-files";

/** Pods carry the checksum as an annotation, which tells old pods from new ones. */
export function configChecksum(files: Readonly<Record<string, string>>): string {
  return createHash("sha256").update(JSON.stringify(files)).digest("hex");
}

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
  const contents = Object.fromEntries(entries.map(([file, text]) => [keyOf(file), text]));
  return {
    annotations: { ...contents, "checksum/config": configChecksum(files) },
    volume: { name: configVolumeName, downwardAPI: items.length > 0 ? { items } : {} },
  };
}
