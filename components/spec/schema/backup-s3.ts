import type { z } from "zod";
import { quote } from "../problems.ts";
import { type RetentionDefaults, retentionFields, withRetention } from "./backup-retention.ts";
import { matching, onOrOff, section, text } from "./fields.ts";
import { certificateAuthority } from "./identity-servers.ts";
import { isDnsName, normaliseHost } from "./names.ts";

export const howToSetSecret =
  "Set it with `pulumi config set --secret --path backup.s3.secretAccessKey`.";

/** Normalised, since a request's signature covers the host as the client sends it. */
const endpoint = text((written, refuse) => {
  if (/[@?#]/.test(written)) {
    return refuse(
      'holds a login, a "?" or a "#". Remove that part: the URL is not kept secret, and the credentials have their own keys.',
    );
  }
  const trimmed = written.trim();
  const [, name, ipv6] =
    /^https?:\/\/(?:([-a-z\d.]+)|\[([a-f\d:.]+)\])(?::[1-9]\d*)?\/*$/i.exec(trimmed) ?? [];
  // By itself, URL would take "10.1" or "010.0.0.1" for another address.
  const url = normaliseHost(name ?? ipv6 ?? "") === undefined ? null : URL.parse(trimmed);
  return (
    url?.origin ??
    refuse(
      `${quote(written)} is not an endpoint. Write it as https://host[:port]; bucket and prefix have their own keys.`,
    )
  );
});

const bucket = text((name, refuse) =>
  isDnsName(name) && /^.{3,63}$/.test(name) && !/^\d+(\.\d+){3}$/.test(name)
    ? name
    : refuse(
        `${quote(name)} is not a bucket's name. Use 3 to 63 lower-case letters, digits, "-" or ".", as in cluster-backups.`,
      ),
);

/** Needs no escaping in a URL, and has no part that a client or a server would resolve away. */
const prefix = text((written, refuse) => {
  const path = written.trim().replace(/^\/|\/$/g, "");
  if (path === "") return "";
  const isPlain = (part: string): boolean => /^[-\w.~]+$/.test(part) && !/^\.\.?$/.test(part);
  return path.length <= 512 && path.split("/").every(isPlain)
    ? `${path}/`
    : refuse(
        `${quote(written)} is not a prefix. Use at most 512 letters, digits, "-", "_", "." or "~", in folders other than "." and "..", as in clusters/prod/.`,
      );
});

/** No message here may quote the value: the two keys are easily swapped. */
function credential(pattern: RegExp, fault: string): z.ZodType<string, string> {
  return text((written, refuse) => (pattern.test(written.trim()) ? written.trim() : refuse(fault)));
}

const inBucket: RetentionDefaults = {
  storage: "the bucket",
  mostKept: 10_000,
  keep: 120,
  keepDaily: 30,
  keepWeekly: 13,
  maxSize: 100 * 1024 ** 3,
  maxSizeInWords: "100Gi",
};

export const s3Fields = {
  endpoint: endpoint.describe("The server, as `https://HOST[:PORT]` or `http://HOST[:PORT]`."),
  bucket: bucket.describe("A bucket that exists."),
  region: matching(/^[A-Za-z\d][-\w]{0,62}$/, "a region", "Write it as in eu-central-1.")
    .prefault("us-east-1")
    .describe("The region that requests are signed for."),
  prefix: prefix
    .prefault("")
    .describe("The folder in the bucket, as in `clusters/prod/`. Give each cluster its own."),
  pathStyle: onOrOff
    .prefault(true)
    .describe("Whether the bucket is named in the URL's path, not in front of the host."),
  ...retentionFields(inBucket),
  certificateAuthority,
  accessKeyId: credential(
    /^[-\w.~+=@$]{1,256}$/,
    'is not an access key\'s ID. Use letters, digits or any of "-_.~+=@$"; the secret goes in secretAccessKey.',
  ).describe("The access key's ID."),
  // Optional, since `keelson check` cannot read an encrypted value. conflicts/backup.ts wants the key.
  secretAccessKey: credential(
    /^[ -~]{1,1024}$/,
    `is not one line of printable ASCII. ${howToSetSecret}`,
  )
    .optional()
    .describe("The access key's secret, as a Pulumi secret. Required."),
};

export const s3 = section(s3Fields).transform((written) => withRetention(written, inBucket));
