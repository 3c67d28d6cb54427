import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findProject, stackFileOf } from "../../../cli/stack-file/project.ts";
import { readStackFile } from "../../../cli/stack-file/read.ts";
import {
  accepted,
  refused,
  refusedByPulumiAlone,
  writeProject,
} from "../../fixtures/project-defaults.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-"));
const projectFile = join(folder, "Pulumi.yaml");
afterAll(() => rmSync(folder, { recursive: true }));

test.each(accepted)("%s", (_, defaults, own, expected) => {
  expect(readStackFile(writeProject(folder, defaults, own))).toMatchObject(expected);
});

test.each(refused)("refuses %s", (_, defaults, own, message) => {
  expect(() => readStackFile(writeProject(folder, defaults, own))).toThrow(message);
});

test.each(refusedByPulumiAlone)("leaves %s to Pulumi", (_, defaults, own) => {
  expect(readStackFile(writeProject(folder, defaults, own)).nodes).toHaveLength(1);
});

test("refuses a default for one item of a list", () => {
  const file = writeProject(folder, "api.extraSans[1]: b", "api: { extraSans: [a] }");
  expect(() => readStackFile(file)).toThrow(`${projectFile}, api.extraSans[1]: has a list index`);
});

test("says what came from the project, and what the stack's map dropped", () => {
  const notes = [];
  const defaults = "ssh: { value: { user: ubuntu, port: 2222 } }";
  readStackFile(writeProject(folder, defaults, "ssh: { port: 23 }"), (text) => notes.push(text));
  expect(notes).toEqual([
    `from ${projectFile}: kubernetesVersion.`,
    expect.stringMatching(/^ssh\.user of Pulumi\.yaml does not apply.* keelson:ssh\.user\.$/),
  ]);
});

test.each(["'{\"port\": 23}'", "{ secure: abc }"])(
  "refuses a path into the section %s, which Pulumi would drop",
  (section) => {
    const file = writeProject(folder, "ssh.user: ubuntu", `ssh: ${section}`);
    expect(() => readStackFile(file)).toThrow("unless ssh is a map");
  },
);

test("an encrypted value is what a declared secret needs", () => {
  const defaults = "ssh.privateKey: { type: string, secret: true }";
  const file = writeProject(folder, defaults, "ssh: { user: a, privateKey: { secure: abc } }");
  expect(readStackFile(file).nodes[0].ssh.user).toBe("a");
});

test("a problem names the file that it is in", () => {
  const file = writeProject(folder, "ssh.port: 0", "ssh: { user: a b }");
  expect(() => readStackFile(file)).toThrow(
    /^ssh\.port: .* It is set in Pulumi\.yaml\.\nssh\.user: .* as in ubuntu\.$/,
  );
  expect(() => readStackFile(writeProject(folder, "ssh.port: 022"))).toThrow(
    `${projectFile}, ssh.port: Pulumi reads 022 as 18`,
  );
  expect(() => readStackFile(writeProject(folder, "a: [b"))).toThrow(`${projectFile}, line`);
});

test("a default cannot reach an object's prototype", () => {
  expect(() => readStackFile(writeProject(folder, "ssh.__proto__.x: 1"))).toThrow("not allowed");
  expect({}).not.toHaveProperty("x");
});

test("in a project of another name, keys without a namespace are not Keelson's", () => {
  const file = writeProject(folder, "ssh.user: a", "ssh: { port: 23 }", "platform");
  expect(readStackFile(file).nodes[0].ssh).toMatchObject({ user: "root", port: 22 });
});

test("finds the project above a stack file, and the folder of its stack files", () => {
  const file = writeProject(folder, "ssh.user: ubuntu");
  const moved = join(folder, "stacks/Pulumi.test.yaml");
  mkdirSync(join(folder, "stacks"));
  renameSync(file, moved);
  expect(readStackFile(moved).nodes[0].ssh.user).toBe("ubuntu");
  writeFileSync(projectFile, "stackConfigDir: stacks\n", { flag: "a" });
  expect(stackFileOf(findProject(folder), "acme/keelson/test")).toBe(moved);
});
