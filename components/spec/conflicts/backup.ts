import { parseAddress } from "../addresses.ts";
import { asMap, type Check, type Draft, validFields } from "../draft.ts";
import { isMap } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { howToSetSecret, s3Fields } from "../schema/backup-s3.ts";
import { howToMakeRecoveryKey } from "../schema/recovery-key.ts";

export const backupChecks: Check[] = [secret, recoveryKey, server];

function* secret({ written }: Draft): Generator<Problem> {
  const { s3 } = asMap(written.backup);
  // To `keelson check`, an encrypted value is there but blank.
  if (isMap(s3) && !Object.hasOwn(s3, "secretAccessKey")) {
    yield problemAt(["backup", "s3", "secretAccessKey"], `is missing. ${howToSetSecret}`);
  }
}

function* recoveryKey({ written }: Draft): Generator<Problem> {
  const backup = asMap(written.backup);
  if (isMap(backup.s3) && !Object.hasOwn(backup, "recoveryKey")) {
    yield problemAt(
      ["backup", "recoveryKey"],
      `is missing, so the bucket's snapshots would be useless without this stack's state. ${howToMakeRecoveryKey}`,
    );
  }
}

function* server({ written }: Draft): Generator<Problem> {
  const { s3 } = asMap(written.backup);
  const { endpoint, pathStyle, certificateAuthority } = validFields(s3Fields, s3);
  if (endpoint === undefined) return;
  const { protocol, hostname } = new URL(endpoint);
  if (protocol === "http:" && certificateAuthority !== undefined) {
    yield problemAt(
      ["backup", "s3", "certificateAuthority"],
      "verifies nothing, since the endpoint is plain HTTP. Use https:// there, or remove this.",
    );
  }
  if (pathStyle === false && (hostname.startsWith("[") || parseAddress(hostname))) {
    yield problemAt(
      ["backup", "s3", "pathStyle"],
      "would put the bucket's name in front of an IP address. Remove it, or give the endpoint a host name.",
    );
  }
}
