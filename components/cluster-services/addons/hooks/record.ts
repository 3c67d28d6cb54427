// Which hooks have run is kept in the cluster, so that it goes back with a restore.
import { gunzipSync, gzipSync } from "node:zlib";
import type { Api } from "./api.ts";
import type { Action, Hook } from "./hook.ts";

export interface ReleaseName {
  readonly namespace: string;
  readonly release: string;
}

/** Written once the hooks before the chart have succeeded. */
export interface ReleaseRecord {
  /** A digest of the chart and its values. */
  readonly digest: string;
  readonly revision: number;
  /** The action whose hooks after the chart have yet to succeed. */
  readonly pending?: Action | undefined;
  /** The stack file no longer has the chart by the time that its delete hooks run. */
  readonly deleteHooks: readonly Hook[];
  /** The values to redact from the delete hooks' logs. */
  readonly secrets: readonly string[];
}

/** A Secret, since hooks may hold secret values, and a digest lets one guess them. */
const secretOf = ({ namespace, release }: ReleaseName): Hook => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "kube-system", name: `keelson.chart.${namespace}.${release}` },
});

export async function readRecord(api: Api, name: ReleaseName): Promise<ReleaseRecord | undefined> {
  const packed = (await api.get(secretOf(name)))?.data?.record;
  if (packed === undefined) return undefined;
  return JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString()) as ReleaseRecord;
}

export async function writeRecord(
  api: Api,
  name: ReleaseName,
  record: ReleaseRecord,
): Promise<void> {
  const data = { record: gzipSync(JSON.stringify(record)).toString("base64") };
  const secret = { ...secretOf(name), type: "keelson.io/chart", data };
  await api.patch(secret, "apply-patch+yaml");
}

export async function deleteRecord(api: Api, name: ReleaseName): Promise<void> {
  const secret = await api.get(secretOf(name));
  if (secret) await api.delete(secret);
}
