import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import { renderJob } from "../../engine/unit/timer.ts";
import type { Spec } from "../../spec/index.ts";

/** What s3.sh needs besides the login. Empty without a bucket. */
export function s3Settings({ backup: { s3 } }: Spec): Record<string, string> {
  if (s3 === undefined) return {};
  return {
    S3_ORIGIN: s3.pathStyle ? s3.endpoint : s3.endpoint.replace("//", `//${s3.bucket}.`),
    S3_ROOT: s3.pathStyle ? `/${s3.bucket}/` : "/",
    S3_PREFIX: s3.prefix,
    S3_REGION: s3.region,
    S3_KEY_ID: s3.accessKeyId,
  };
}

type Retention = Pick<Spec["backup"], "keep" | "keepDaily" | "keepWeekly" | "maxSize">;

function retentionSettings(prefix: string, retention: Retention): Record<string, string> {
  return {
    [`${prefix}KEEP`]: String(retention.keep),
    [`${prefix}KEEP_DAILY`]: String(retention.keepDaily),
    [`${prefix}KEEP_WEEKLY`]: String(retention.keepWeekly),
    [`${prefix}MAX_BYTES`]: String(retention.maxSize),
  };
}

export function renderBackup(spec: Spec): UnitDefinition {
  const { enabled, everyHours, s3 } = spec.backup;
  const hours = everyHours === 24 ? "0" : `0/${everyHours}`;
  const job = renderJob({
    name: "keelson-backup",
    description: "Take a snapshot of etcd",
    command: "backup/scheduled.sh",
    // The delay keeps the members from all reading their disks at once.
    schedule: [`OnCalendar=${hours}:0 UTC`, "RandomizedDelaySec=5min", "Persistent=true"],
  });
  return {
    name: "backup",
    driver: "backup/backup.sh",
    settings: {
      ...retentionSettings("", spec.backup),
      ...s3Settings(spec),
      ...(s3 && retentionSettings("S3_", s3)),
    },
    files: enabled ? job : [],
  };
}
