import { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDeployment, readSpec } from "../../cli/pulumi/run.ts";
import { connectionTo } from "../../components/engine/machine.ts";
import { newKey } from "./ssh-server.ts";
import { createStack } from "./stack.ts";

test("commands read secret settings and what the state knows of the cluster through pulumi", async () => {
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

  const [privateKey, hostKey] = [newKey().private, newKey().public];
  const choice = { stack: "test", configFile: join(stack.folder, "elsewhere.yaml") };
  const set = (input: string, ...words: string[]) =>
    execFileSync(
      "pulumi",
      ["config", "set", "-s", "test", "--config-file", choice.configFile, ...words],
      { input },
    );
  set("1.34.3", "keelson:kubernetesVersion");
  set(
    '{"cp-1":{"address":"192.0.2.11","role":"control-plane","ssh":{"host":"127.0.0.1","port":1}}}',
    "keelson:nodes",
  );
  set(privateKey, "--secret", "--path", "keelson:ssh.privateKey");

  const [node] = readSpec(choice).nodes;
  expect(node.ssh.privateKey).toBe(privateKey);
  expect(() => readDeployment(choice)).toThrow("The stack has no cluster");
  expect(() => readSpec({ stack: "absent" })).toThrow("There is no stack named absent");

  const cluster =
    (isAsleep: boolean, outputs = {}) =>
    () => {
      const parent = new pulumi.ComponentResource("keelson:index:Hosts", "cluster");
      new pulumi.Stash("cluster/identity", { input: "ours" }, { parent });
      new pulumi.Stash("cluster/sleep", { input: isAsleep }, { parent });
      // With no `create`, it does not dial.
      const args = { connection: connectionTo(node, hostKey), delete: "true" };
      new remote.Command("cluster/cp-1/machine", args, { parent });
      return outputs;
    };
  const pinnedKeys = new Map([["cp-1", hostKey]]);
  const known = { identity: "ours", pinnedKeys, bastionKeys: new Map(), objects: [] };
  await stack.up(cluster(false));
  expect(readDeployment(choice)).toEqual({ ...known, isAsleep: false });

  const certificateExpiry = new Date("2030-01-02T03:04:05Z");
  await stack.up(cluster(true, { certificateExpiry: certificateExpiry.toISOString() }));
  expect(readDeployment(choice)).toEqual({ ...known, isAsleep: true, certificateExpiry });
});
