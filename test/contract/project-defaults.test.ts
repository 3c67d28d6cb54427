import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readStackFile } from "../../cli/stack-file/read.ts";
import { parsePulumiConfig } from "../../components/spec/index.ts";
import {
  accepted,
  refused,
  refusedByPulumiAlone,
  writeProject,
} from "../fixtures/project-defaults.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-contract-"));
afterAll(() => rmSync(folder, { recursive: true }));

function pulumi(...words: string[]) {
  return spawnSync("pulumi", [...words, "--stack=test", "--non-interactive"], {
    cwd: folder,
    encoding: "utf8",
    env: {
      ...process.env,
      PULUMI_HOME: join(folder, "home"),
      PULUMI_BACKEND_URL: `file://${folder}`,
      PULUMI_CONFIG_PASSPHRASE: "contract",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    },
  });
}

beforeAll(() => {
  writeProject(folder, "");
  // The program notes what it was given.
  const program = 'require("node:fs").writeFileSync("seen.json", process.env.PULUMI_CONFIG)';
  writeFileSync(join(folder, "index.js"), program);
  writeFileSync(join(folder, "package.json"), "{}");
  symlinkSync(join(import.meta.dirname, "../../node_modules"), join(folder, "node_modules"));
  expect(pulumi("stack", "init")).toMatchObject({ status: 0 });
});

function listedConfig() {
  const { status, stdout, stderr } = pulumi("config", "--json");
  expect(status, stderr).toBe(0);
  const entries = Object.entries(JSON.parse(stdout));
  return Object.fromEntries(entries.map(([key, { value }]) => [key, value]));
}

test.each(accepted)("%s", (_, defaults, own, expected) => {
  const file = writeProject(folder, defaults, own);
  const spec = parsePulumiConfig(listedConfig());
  expect(spec).toMatchObject(expected);
  expect(readStackFile(file)).toEqual(spec);
});

test("a program is given what pulumi config lists", () => {
  const defaults = "ssh.user: ubuntu\ndns: { value: { replicas: 3 } }";
  const file = writeProject(folder, defaults, "ssh: { port: 23 }\ndns: { provider: kube-dns }");
  expect(pulumi("preview")).toMatchObject({ status: 0 });
  const seen = JSON.parse(readFileSync(join(folder, "seen.json"), "utf8"));
  expect(parsePulumiConfig(seen)).toEqual(parsePulumiConfig(listedConfig()));
  expect(readStackFile(file)).toEqual(parsePulumiConfig(seen));
});

test.each([...refused, ...refusedByPulumiAlone])("Pulumi refuses %s", (_, defaults, own) => {
  writeProject(folder, defaults, own);
  const { status, stderr } = pulumi("preview");
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/config/i);
});

test("a path drops a section that the stack has as JSON text, which check therefore refuses", () => {
  writeProject(folder, "ssh.user: ubuntu", `ssh: '{"port": 23}'`);
  expect(listedConfig()["keelson:ssh"]).toBe('{"user":"ubuntu"}');
});

test("setting a secret leaves the defaults out of the stack file, and in force", () => {
  const file = writeProject(folder, "ssh.user: ubuntu");
  const result = pulumi("config", "set", "--secret", "--path", "ssh.privateKeyPassword", "x");
  expect(result).toMatchObject({ status: 0 });
  expect(readFileSync(file, "utf8")).not.toContain("ubuntu");
  const { objectValue } = JSON.parse(pulumi("config", "--json", "--show-secrets").stdout)[
    "keelson:ssh"
  ];
  expect(objectValue).toEqual({ user: "ubuntu", privateKeyPassword: "x" });
});
