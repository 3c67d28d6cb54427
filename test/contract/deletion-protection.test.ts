import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, test } from "vitest";
import { declareDeletionProtection } from "../../stacks/deletion-protection.ts";
import { createStack } from "./stack.ts";

let stack;
beforeEach(async () => void (stack = await createStack()));
afterEach(() => stack.remove());

/** A cluster of Stashes, and one of the user's beside it. */
function program(isOn: boolean, ...parts: string[]) {
  return () => {
    const cluster = new pulumi.ComponentResource("keelson:index:Cluster", "cluster");
    for (const part of parts) new pulumi.Stash(part, { input: part }, { parent: cluster });
    new pulumi.Stash("own", { input: "own" });
    void declareDeletionProtection("cluster", { isOn, after: Promise.resolve() }, cluster);
  };
}

const names = async () => Object.keys(await stack.secretOutputs()).sort();
const shell = (line: string) =>
  promisify(execFile)("sh", ["-c", line], {
    cwd: stack.folder,
    env: { ...process.env, ...stack.env, PULUMI_HOME: `${stack.folder}/home` },
  }).catch((error) => error);

test("destroy deletes nothing and says what to do, while parts can still go", async () => {
  await stack.up(program(true, "a", "b"));
  expect((await stack.up(program(true, "a"))).steps.b).toEqual(["delete"]);
  const steps = Object.values((await stack.preview(program(true, "a"))).steps).flat();
  expect(steps.filter((op) => op !== "same")).toEqual([]);

  const before = await names();
  const { code, stdout, stderr } = await shell("pulumi destroy --stack test --yes --skip-preview");
  expect(code).toBeGreaterThan(0);
  expect(await names()).toEqual(before);

  const [, command] = /Set deletionProtection to false.* use: (.*')/.exec(stdout + stderr);
  expect(await shell(`${command} --stack test --yes`)).not.toHaveProperty("code");
  await stack.destroy();
});

test("a cluster that leaves its program keeps its parts, until an up turns protection off", async () => {
  await stack.up(program(true, "a"));
  await expect(stack.up(() => undefined)).rejects.toThrow("Set deletionProtection to false");
  expect(await names()).toContain("a");

  await stack.up(program(false, "a"));
  await stack.destroy();
});
