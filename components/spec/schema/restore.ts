import { quote } from "../problems.ts";
import { matching, section, text } from "./fields.ts";
import { marker } from "./marker.ts";

const snapshotName = matching(
  /^(([a-z]+-)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\/)?[A-Za-z\d][-\w.]{0,251}\.db$/,
  "a snapshot's name",
  'Give the file name alone: letters, digits, "-", "_" or ".", ending in .db. For one folder of the bucket, write IDENTITY/NAME. For a path on this machine, use restore.file.',
);

const localPath = text((written, refuse) => {
  const path = written.trim();
  if (/^(~\/|[a-z][a-z\d+.-]+:\/\/)/i.test(path)) {
    return refuse(
      `${quote(path)} is not a plain path: "~" is not expanded, and a URL is not fetched. Give the file's full path, or one relative to Pulumi.yaml.`,
    );
  }
  return /^[^\p{Cc}]{1,4096}$/u.test(path) && !path.endsWith("/")
    ? path
    : refuse(`${quote(written)} is not a file's path. Write it as in backups/snapshot.db.`);
});

export const restore = section({
  requestedAt: marker.describe(
    "Each new value restores once. Written like `maintenance.rebootedAt`.",
  ),
  snapshot: snapshotName
    .optional()
    .describe(
      "The name of a file in `/var/backups/keelson/snapshots` on a control-plane host, or else in `backup.s3`. `IDENTITY/NAME` says which folder of the bucket.",
    ),
  file: localPath
    .optional()
    .describe("A snapshot's path on the machine that runs Pulumi, relative to `Pulumi.yaml`."),
});
