import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { privateKey, smallest } from "../spec/stacks.ts";
import { main, runMain } from "./run-command.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-"));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name: string, config: object) {
  writeFileSync(join(folder, name), JSON.stringify({ config }));
  return join(folder, name);
}

const logModules = `
  const { appendFileSync } = require("node:fs");
  require("node:module").registerHooks({
    load(url, context, next) {
      appendFileSync("modules", url + "\\n");
      return next(url, context);
    },
  });`;

test("prints the spec of a file in the caller's folder, without its key, and loads neither Pulumi nor SSH", () => {
  write("good.yaml", { ...smallest, ssh: { privateKey } });
  writeFileSync(join(folder, "log-modules.cjs"), logModules);
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--require", "./log-modules.cjs", main, "check", "good.yaml"],
    { encoding: "utf8", cwd: folder, env: {} },
  );
  expect([status, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout).nodes[0].ssh.privateKey).toBe("[secret]");
  const modules = readFileSync(join(folder, "modules"), "utf8");
  expect(modules.includes("node_modules/zod")).toBe(true);
  expect(modules.includes("node_modules/@pulumi")).toBe(false);
  expect(modules.includes("node_modules/ssh2")).toBe(false);
});

test("prints one line for each problem, and exits 1", async () => {
  const file = write("bad.yaml", { ...smallest, dsn: {}, ssh: { port: 0 } });
  expect(await runMain("check", file)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^ssh\.port: .*\ndsn: unknown key\. Did you mean dns\?\n$/),
  });
});

test("names a missing file", async () => {
  expect(await runMain("check", join(folder, "absent.yaml"))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^.*absent\.yaml: does not exist.*\n$/),
  });
});
