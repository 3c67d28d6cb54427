import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { expect, onTestFinished, test, vi } from "vitest";
import { entriesOf } from "../../cli/init/host-list.ts";
import { init } from "../../cli/init/init.ts";
import { readKubeconfig } from "../../cli/kubeconfig/output.ts";
import { readSpec } from "../../cli/pulumi/run.ts";
import { readStackFile } from "../../cli/stack-file/read.ts";
import { createStack } from "./stack.ts";

const run = (...words: string[]) =>
  execFileSync("pulumi", [...words, "--non-interactive"], { encoding: "utf8", stdio: "pipe" });

/** A throwaway stack named test, in whose folder and backend `pulumi` runs from now on. */
async function enterStack() {
  const stack = await createStack();
  const before = process.cwd();
  onTestFinished(async () => {
    process.chdir(before);
    vi.unstubAllEnvs();
    await stack.remove();
  });
  process.chdir(stack.folder);
  const env = { ...stack.env, PULUMI_HOME: join(stack.folder, "home") };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return stack;
}

test("init fills in the file of a new stack, whose secrets then still work", async () => {
  const { folder } = await enterStack();
  writeFileSync("Pulumi.yaml", "name: keelson\nruntime: nodejs\n");
  run("stack", "init", "prod");
  const salt = readFileSync("Pulumi.prod.yaml", "utf8");
  const entries = entriesOf("no@192.0.2.1:2222\n192.0.2.2 1e3", "hosts");
  const { path } = await init({
    entries,
    folder,
    stack: "prod",
    kubernetesVersion: "1.34.3",
    note: vi.fn(),
  });
  expect(readSpec({ stack: "prod" })).toEqual(readStackFile(path));

  run("config", "set", "--secret", "other:token", "hunter2");
  expect(run("config", "get", "other:token")).toBe("hunter2\n");
  expect(readFileSync(path, "utf8")).toContain(salt);
  expect(readFileSync(path, "utf8")).toContain("# A node keeps its name for life.");
});

test("kubeconfig reads secret outputs, also from a state that was imported elsewhere", async () => {
  const stack = await enterStack();
  expect(() => readKubeconfig("test", undefined)).toThrow("no kubeconfig output");
  await stack.up(() => ({
    kubeconfig: pulumi.secret("admin's"),
    userKubeconfigs: pulumi.secret({ ann: "ann's" }),
  }));
  expect(readKubeconfig("test", "ann")).toBe("ann's");

  run("stack", "export", "--stack", "test", "--file", "state.json");
  expect(readFileSync("state.json", "utf8")).not.toContain("admin's");
  mkdirSync("elsewhere");
  vi.stubEnv("PULUMI_BACKEND_URL", `file://${stack.folder}/elsewhere`);
  run("stack", "init", "test");
  run("stack", "import", "--stack", "test", "--file", "state.json");
  expect(readKubeconfig("test", undefined)).toBe("admin's");
});
