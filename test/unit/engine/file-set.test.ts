import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import {
  renderFileSet,
  renderVariables,
  shellWord,
} from "../../../components/engine/unit/file-set.ts";
import { asRoot } from "../../../components/engine/unit/scripts.ts";
import { awkwardText } from "../../fixtures/awkward-text.ts";
import { installerFor, settingsOf } from "../../fixtures/engine.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-bundle-"));
afterAll(() => rmSync(folder, { recursive: true }));

const values = [...awkwardText, "line\nbreak\n", "tab\tand\rreturn", "it's\n$HOME\\\n"];
const bash = (script: string, input = "") =>
  execFileSync("bash", ["-euc", script], { cwd: folder, input, encoding: "utf8" });
const printed = (words: string[], before = "") =>
  bash(`${before}printf '%s\\0' ${words.join(" ")}`)
    .split("\0")
    .slice(0, -1);

test("bash reads each word as it was written", () => {
  expect(printed(values.map(shellWord))).toEqual(values);
});

test("bash reads each variable as it was written", () => {
  const variables = Object.fromEntries(values.map((value, index) => [`V${index}`, value]));
  const references = Object.keys(variables).map((name) => `"$${name}"`);
  expect(printed(references, renderVariables(variables))).toEqual(values);
});

test("plain values stay unquoted, so that diffs read well", () => {
  expect(renderVariables({ URL: "https://192.0.2.11:2379,b=c" })).toBe(
    "URL=https://192.0.2.11:2379,b=c\n",
  );
});

test("a host unpacks a bundle to the same files", () => {
  const content = `${values.join("\n")}\n\n  ==> indented <==\n\n`;
  const bundle = renderFileSet([
    { path: "/etc/first", content },
    { path: "/etc/second", content: "no line end", mode: "644", effect: "reload" },
  ]);
  const library = join(import.meta.dirname, "../../../components/engine/scripts/file-set.sh");
  bash(`source ${shellWord(library)} && unpack set`, bundle);
  const read = (path: string) => readFileSync(join(folder, "set", path), "utf8");
  expect(read("index")).toBe("/etc/first 600 restart\n/etc/second 644 reload\n");
  expect(read("files/etc/first")).toBe(content);
  expect(read("files/etc/second")).toBe("no line end\n");
});

test.each([
  { path: "/etc/a", content: "==> /etc/b 644 none <==\n" },
  { path: "/etc/a", content: "text\n==> end <==\n" },
  { path: "/etc/a 644", content: "" },
])("refuses to send %j", (file) => {
  expect(() => renderFileSet([file])).toThrow(
    `${file.path} cannot be sent: its path or a line of it reads as a file header.`,
  );
});

test.each([
  ["root", "bash -s 'a b'"],
  ["ubuntu", "sudo -n bash -s 'a b'"],
])("%s runs commands as: %s", (user, command) => {
  expect(asRoot(nodeOf(specOf({ ssh: { user } }), "cp-1"), "bash", "-s", "a b")).toBe(command);
});

test("new scripts restart nothing", () => {
  const spec = specOf();
  const node = nodeOf(spec, "cp-1");
  const effects = [...installerFor(node).files, ...settingsOf(spec, node)].map(
    ({ effect }) => effect,
  );
  expect(new Set(effects)).toEqual(new Set(["none"]));
});
