import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { filesInArchive } from "../../../../../components/cluster-services/addons/hooks/chart-files.ts";
import {
  digestOf,
  filesOf,
} from "../../../../../components/cluster-services/addons/hooks/release.ts";
import {
  missingLookup,
  withContext,
  withLookupsRedirected,
} from "../../../../../components/cluster-services/addons/hooks/template-context.ts";

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "keelson-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const archiveOf = (files, paths = Object.keys(files)) =>
  create({ cwd: folderOf(files), gzip: true, preservePaths: true }, paths).concat();
const releaseIn = (files) => ({ source: { folder: folderOf(files) }, values: {} });

test("a folder is read without what .helmignore names, and with its subcharts unpacked", async () => {
  const inner = await archiveOf({ "b/templates/job.yaml": "job" });
  const files = await filesOf(
    releaseIn({
      ".helmignore": "# notes\r\n*.bak \r\nci/\r\n",
      "ci/values.yaml": "",
      "templates/a.bak": "",
      "templates/.a.swp": "",
      "charts/a.tgz": await archiveOf({ "a/charts/b.tgz": inner }),
    }),
  );
  expect([...files.keys()]).toEqual([
    ".helmignore",
    "charts/a.tgz.d/charts/b.tgz.d/templates/job.yaml",
  ]);
});

test("refuses a .helmignore that is not UTF-8, whose rules would match nothing", async () => {
  const release = releaseIn({ ".helmignore": Buffer.from("\uFEFF*.bak\r\n", "utf16le") });
  await expect(filesOf(release)).rejects.toThrow("its .helmignore is not UTF-8 text");
});

test("a folder's digest follows its templates, and not its place, line ends or hidden files", async () => {
  const digest = await digestOf(releaseIn({ "templates/a": "a\nb\n" }));
  expect(await digestOf(releaseIn({ "templates/a": "\uFEFFa\r\nb\r\n", ".DS_Store": "" }))).toBe(
    digest,
  );
  expect(await digestOf(releaseIn({ "templates/a": "a\nc\n" }))).not.toBe(digest);
});

test("what is no archive, or leads out of its folder, is refused", async () => {
  await expect(filesInArchive(Buffer.from("<html>"))).rejects.toThrow("cannot be read");
  const cwd = join(folderOf({ "a/b/c": "", x: "" }), "a");
  const escaping = await create({ cwd, preservePaths: true }, ["b/../../x"]).concat();
  await expect(filesInArchive(escaping)).rejects.toThrow("a path leads out of it");
});

test.each([
  ['{{- $a := lookup "v1" "Secret" .Ns $n -}}', '{{- $a := list "v1" "Secret" .Ns $n… -}}'],
  ['{{ (lookup "v1" "a)" (f . | g) "}}").data }}', '{{ (list "v1" "a)" (f . | g) "}}"…).data }}'],
  ["{{ $n | lookup a b c | toYaml }}", "{{ $n | list a b c …| toYaml }}"],
  ["{{ lookup a b (lookup c).x\n d}}", "{{ list a b (list c…).x\n d…}}"],
  ["{{/* don't lookup */}}{{ lookup a }}", "{{/* don't lookup */}}{{ list a …}}"],
  ['lookup {{ .lookup $lookup "lookup" }}', 'lookup {{ .lookup $lookup "lookup" }}'],
])("the lookups in %j are redirected", (template, expected) => {
  expect(withLookupsRedirected(template)).toBe(
    expected.replaceAll("…", ' | include "keelson.lookup" | fromJson '),
  );
});

test("the context's template lies deeper than any other, so that Helm runs it first", () => {
  const deep = "charts/a/templates/b/c.yaml";
  const context = { action: "upgrade", revision: 3, lookups: new Map() };
  const [, [path, content]] = withContext(new Map([[deep, Buffer.from("")]]), context);
  expect(path.split("/").length).toBeGreaterThan(deep.split("/").length);
  expect(String(content)).toMatch(/"IsInstall" false[^]*"IsUpgrade" true[^]*"Revision" 3/);
});

test("a missing lookup is read from Helm's error", () => {
  const key = btoa('["v1","Secret",null,"a"]');
  const message = `execution error at (shop/templates/a.yaml:1:9): keelson.lookup<${key}>`;
  expect(missingLookup(message)).toEqual({ key, words: ["v1", "Secret", "", "a"] });
});
