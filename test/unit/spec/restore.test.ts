import { expect, test } from "vitest";
import { problemsWith, specWith } from "./stacks.ts";

const request = (source: object) => ({ restore: { requestedAt: "first", ...source } });

test.each([
  { snapshot: "20300131T030000Z-before-upgrade.db" },
  { snapshot: "restored-00000000-0000-4000-8000-000000000002/a.db" },
  { file: "../my backups/etcd.snapshot" },
  { file: "/srv/a.db" },
])("restores from %j", (source) => {
  expect(specWith(request(source)).restore).toStrictEqual({ requestedAt: "first", ...source });
});

test("a blank section requests nothing", () => {
  expect(specWith({ restore: "" })).not.toHaveProperty("restore");
});

test.each([
  [{ restore: { file: "a" } }, /^restore.requestedAt: is missing/],
  [request({}), /^restore: names nothing to restore/],
  [request({ snapshot: "", file: null }), /^restore: names nothing to restore/],
  [request({ snapshot: "a.db", file: "a.db" }), /^restore: has both snapshot and file/],
])("%j is refused", (changes, problem) => {
  expect(problemsWith(changes)).toEqual([expect.stringMatching(problem)]);
});

test.each(["a", "a.db.gz", "a/b.db", "../a.db", ".db", "-a.db", "a b.db", "*.db", "a.db\n"])(
  "%j is not a snapshot's name",
  (snapshot) => {
    expect(problemsWith(request({ snapshot }))).toEqual([
      expect.stringMatching(/^restore.snapshot: .* is not a snapshot's name/),
    ]);
  },
);

test.each([" ", "a\nb", "backups/", "~/a.db", "s3://backups/a.db"])("%j is not a file", (file) => {
  expect(problemsWith(request({ file }))).toEqual([
    expect.stringMatching(/^restore.file: .* is not a (plain|file's) path/),
  ]);
});
