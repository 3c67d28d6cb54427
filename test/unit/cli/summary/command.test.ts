import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { Command } from "commander";
import { afterEach, expect, test, vi } from "vitest";
import { addSummaryCommand } from "../../../../cli/summary/command.ts";
import { parsePreview } from "../../../../cli/summary/read.ts";
import { saying } from "../../../fixtures/previews.ts";

// What Pulumi 3.277 printed for one new flag without SSH, cut down to a few lines of each file.
const file = join(import.meta.dirname, "../../../fixtures/flag-preview.txt");
const real = readFileSync(file, "utf8");
const parse = (text: string) => parsePreview(Readable.from([Buffer.from(text)]), "It");

async function run(args: string[], input = "") {
  vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(input)]));
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  const program = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  addSummaryCommand(program);
  await program.parseAsync(["summary", ...args], { from: "user" });
  return log.mock.lastCall[0];
}

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

test("one flag is one line of restarts and one diff", async () => {
  const text = await run([file]);
  expect(text).toContain(
    "### Preview of `prod`\n\n**Restarts on 3 nodes** · 1 file · 4 hosts not checked\n",
  );
  expect(text).toContain("\n1. `kube-apiserver` on `cp-1` → `cp-2` → `cp-3`\n");
  expect(text.match(/^\+.*/gm)).toEqual(["+        - --max-requests-inflight=800"]);
  expect(text).not.toContain("$PATH");
  expect(process.exitCode).toBeUndefined();
});

test.each([[[]], [["-"]]])("reads standard input with %j, and prints JSON", async (args) => {
  const { outcome, files } = JSON.parse(await run([...args, "--json"], real));
  expect([outcome, files[0].nodes]).toEqual(["changes", ["cp-1", "cp-2", "cp-3"]]);
});

test.each([
  [
    "**Refused.**",
    { ...saying("error", "Refused; no host was changed.\na: b"), changeSummary: {} },
  ],
  ["**The preview failed**", { ...saying("error", "it broke"), changeSummary: {} }],
  ["**The preview failed**", { changeSummary: undefined, diagnostics: [] }],
])("says %s, lists none of the steps so far, and exits 1", async (verdict, ending) => {
  const text = await run([], JSON.stringify({ ...JSON.parse(real), ...ending }));
  expect(text).toContain(verdict);
  expect(text).not.toMatch(/restart/i);
  expect(process.exitCode).toBe(1);
});

test.each([
  [
    "noise around it",
    `> npm\n\u001b[33mwarning\u001b[0m: {x}\n{"level":"info"}\n${real}error: exit\n`,
  ],
  ["a byte order mark and CRLF", `\ufeff${real.replaceAll("\n", "\r\n")}`],
  ["one line", JSON.stringify(JSON.parse(real))],
  ["another indentation", JSON.stringify(JSON.parse(real), undefined, 2)],
])("reads a preview with %s", async (_, text) => {
  expect(await parse(text)).toEqual(await parse(real));
});

test.each([
  ["", "holds no preview"],
  ["error: no stack named 'x' found\n", "holds no preview"],
  [real.slice(0, 3000), "cut off or damaged"],
  ['{\n"password": hunter2\n}', "cut off or damaged"],
  ['{\n"version": 3\n}', "holds JSON, but no preview"],
  ['{"steps": [{"op": "hunter2"}]}', "holds JSON, but no preview"],
])("refuses bad input %#, without quoting it", async (text, cause) => {
  const { message } = await parse(text).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).toContain("pulumi preview --json");
  expect(message).not.toContain("hunter2");
});

test.each([
  ["UTF-16", Buffer.from(`\ufeff${real}`, "utf16le")],
  ["UTF-16 without a byte order mark", Buffer.from(real, "utf16le")],
  ["Latin-1", Buffer.from(real.replace("urn:", "é:"), "latin1")],
])("refuses a preview in %s, and still reads the pipe to its end", async (_, bytes) => {
  const input = Readable.from([bytes, bytes, bytes]);
  await expect(parsePreview(input, "It")).rejects.toThrow(/^It is not UTF-8 text.* Save it as/);
  await finished(input);
});

test("reads a character that two chunks share", async () => {
  const text = JSON.stringify({ ...JSON.parse(real), ...saying("warning", "café") });
  const bytes = Buffer.from(text);
  const middle = bytes.indexOf("é") + 1;
  const input = Readable.from([bytes.subarray(0, middle), bytes.subarray(middle)]);
  expect((await parsePreview(input, "It")).diagnostics[0].message).toContain("café");
});

test("names a bad file and a bad limit", async () => {
  await expect(run([`${file}.absent`])).rejects.toThrow("absent does not exist");
  await expect(run([import.meta.dirname])).rejects.toThrow("is a folder");
  await expect(run([file, "--max-bytes", "10"])).rejects.toThrow("a whole number from 1000");
});
