import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { standInFor } from "../../../cli/stack-file/stand-ins.ts";
import { toRedactedJson } from "../../../components/spec/index.ts";
import { recoveryKey } from "../../fixtures/keys.ts";
import { problemsWith, s3, specWith } from "./stacks.ts";

const withS3 = (changes: object) => ({ backup: { recoveryKey, s3: { ...s3, ...changes } } });
const [certificateAuthority] = rootCertificates;

test.each([
  ["60m", 1],
  ["8h", 8],
  ["1d", 24],
])("every %s is %i hours", (every, hours) => {
  expect(specWith({ backup: { every } }).backup.everyHours).toBe(hours);
});

test.each(["0h", "30m", "5h", "2d"])("every %s does not divide a day into hours", (every) => {
  expect(problemsWith({ backup: { every } })).toEqual([
    `backup.every: "${every}" is not allowed. Use 1h, 2h, 3h, 4h, 6h, 8h, 12h or 24h.`,
  ]);
});

test("retention keeps at least one snapshot", () => {
  expect(problemsWith({ backup: { keep: 0, recoveryKey, s3: { ...s3, keep: 0 } } })).toEqual([
    expect.stringMatching(/^backup.keep: 0 is not allowed/),
    expect.stringMatching(/^backup.s3.keep: 0 is not allowed/),
  ]);
});

test("no default budget deletes snapshots that the stack file asks for by number", () => {
  const { backup } = specWith({
    backup: { keep: 500, recoveryKey, s3: { ...s3, keep: 9, maxSize: "1Gi" } },
  });
  expect(backup).toMatchObject({ keep: 500, maxSize: 0, s3: { keep: 9, maxSize: 2 ** 30 } });
});

test("S3 has defaults for all but the place and the login", () => {
  const defaults = { region: "us-east-1", prefix: "", pathStyle: true };
  const retention = { keep: 120, keepDaily: 30, keepWeekly: 13, maxSize: 100 * 2 ** 30 };
  expect(specWith(withS3({})).backup.s3).toStrictEqual({ ...s3, ...defaults, ...retention });
  expect(problemsWith({ backup: { recoveryKey, s3: {} } })).toEqual(
    Object.keys(s3).map((key): unknown => expect.stringContaining(`backup.s3.${key}: is missing`)),
  );
});

test.each([
  ["endpoint", "HTTPS://S3.Example:443/", "https://s3.example"],
  ["endpoint", "http://192.0.2.5:9000", "http://192.0.2.5:9000"],
  ["endpoint", "https://[2001:db8:0::1]:9000", "https://[2001:db8::1]:9000"],
  ["prefix", "a", "a/"],
  ["prefix", "/a/b.c/", "a/b.c/"],
  ["prefix", "/", ""],
  ["secretAccessKey", "a/b+c=\n", "a/b+c="],
])("%s %j becomes %j", (key, written, resolved) => {
  expect(specWith(withS3({ [key]: written })).backup.s3).toHaveProperty(key, resolved);
});

const refused = {
  endpoint: [
    "s3.example",
    "s3://backups",
    "https://me@s3.example",
    "https://s3.example/backups",
    "https://s3.example/..",
    "https://s3.example\\a",
    "https://s3.example?a",
    "https://s3.example#a",
    "https://s3.\texample",
    "https://s3.example:0",
    "https://s3.example:65536",
    "https://192.0.513",
    "https://0300.0.2.1",
  ],
  bucket: ["ab", "a".repeat(64), "Backups", "a/b", "a..b", "-ab", "192.0.2.1"],
  prefix: ["a//b", "a/../b", "./a", "a b", "a%2Fb", "a?b", "a".repeat(513)],
  region: ["a/b", "a:b"],
  accessKeyId: ["a:b", 'a"b', "a\nb"],
};

test.each(Object.entries(refused).flatMap(([key, all]) => all.map((value) => [key, value])))(
  "%s refuses %j",
  (key, value) => {
    expect(problemsWith(withS3({ [key]: value }))).toEqual([
      expect.stringContaining(`backup.s3.${key}: `),
    ]);
  },
);

test("a CA needs HTTPS, and a bucket in the host needs a host name", () => {
  const settings = { certificateAuthority, pathStyle: false };
  expect(problemsWith(withS3(settings))).toEqual([]);
  for (const endpoint of ["http://192.0.2.5", "http://[2001:db8::1]"]) {
    expect(problemsWith(withS3({ ...settings, endpoint }))).toEqual([
      expect.stringContaining("backup.s3.certificateAuthority: verifies nothing"),
      expect.stringContaining("backup.s3.pathStyle: would put the bucket's name"),
    ]);
  }
});

test("the printed spec hides the secret", () => {
  expect(JSON.parse(toRedactedJson(specWith(withS3({}))))).toMatchObject({
    backup: { s3: { ...s3, secretAccessKey: "[secret]" } },
  });
});

test("a login that `keelson check` cannot decrypt is no problem", () => {
  const accessKeyId = standInFor(["backup", "s3", "accessKeyId"], 1);
  expect(problemsWith(withS3({ accessKeyId, secretAccessKey: "" }))).toEqual([]);
});
