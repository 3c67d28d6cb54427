import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stopLab } from "../../lab/index.ts";
import { expectBlank } from "./scenarios/destruction.ts";
import {
  controlPlaneNames,
  cordonedNodes,
  expectNodesReady,
  expectOneEtcdCluster,
  labNodes,
} from "./support/cluster.ts";
import { startLoadTarget, underLoad } from "./support/load.ts";
import { leanSettings, Stack, succeeded } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";
import { expectVersions } from "./support/versions.ts";

const seed = Number(process.env.KEELSON_SEED ?? 1);
const dice = await fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 100 });
const roll = (sides) => dice.pop() % sides;

const small = labNodes("cp-1", "worker-1");
const large = labNodes("cp-1", "cp-2", "cp-3", "worker-1");
const stack = new Stack("interruptions", {
  ...leanSettings(),
  kubernetesVersion: "1.33.4",
  nodes: small,
});

/** Kills `up` a random while after a random one of these commands has begun. */
async function killDuring(...commands) {
  const [command, delay] = [commands[roll(commands.length)], roll(6000)];
  console.log(`Seed ${seed}: killing pulumi ${delay} ms into ${command}`);
  await stack.killUpAt(new RegExp(`/${command} (creating|updating)`), delay);
  succeeded(await stack.pulumi("cancel", "--yes"));
}

async function expectOneUpConverges() {
  await stack.up();
  await expectNodesReady(stack);
  await expectOneEtcdCluster(stack);
  expect(await cordonedNodes(stack)).toEqual([]);
  await stack.expectNothingToDo();
}

const on = (hosts, ...units) => hosts.flatMap((host) => units.map((unit) => `${host}/${unit}`));
const loaded = (label, action) => underLoad(stack, label, "worker-1", action);

async function expectFlag(value) {
  for (const host of controlPlaneNames(stack)) {
    const flags = await stack.on(host, "pgrep --list-full kube-apiserver");
    expect(/--max-requests-inflight=(\d+)/.exec(flags)?.[1], host).toBe(value);
  }
}

describe("interrupted runs", thorough, () => {
  beforeAll(async () => {
    await stopLab();
    await stack.init();
    await stack.bootHosts();
  });
  afterAll(async () => {
    if (!process.env.KEELSON_LAB_KEEP) await stopLab();
  });

  test("a creation that is killed twice", async () => {
    await killDuring(...on(["cp-1"], "scripts", "runtime", "etcd-seed", "kubelet"));
    await killDuring("cp-1/kube-scheduler", "cp-1/roster", "worker-1/pod-network");
    await expectOneUpConverges();
    await startLoadTarget(stack);
  });

  test("a join that is reverted", async () => {
    stack.settings.nodes = large;
    await stack.bootHosts();
    await killDuring(...on(["cp-2", "cp-3"], "etcd", "kube-apiserver", "kube-scheduler"));
    stack.settings.nodes = small;
    await expectOneUpConverges();
    for (const host of ["cp-2", "cp-3"]) await expectBlank(stack, host);
  });

  test("a join that goes on", () =>
    loaded("an interrupted join", async () => {
      stack.settings.nodes = large;
      await killDuring(...on(["cp-2", "cp-3"], "etcd", "kube-apiserver"), "cp-1/kube-apiserver");
      await expectOneUpConverges();
    }));

  test("a new flag that is reverted", () =>
    loaded("an interrupted and reverted flag", async () => {
      stack.settings.apiServer = { extraArgs: { "max-requests-inflight": 800 } };
      await killDuring(...on(["cp-1", "cp-2"], "kube-apiserver"));
      delete stack.settings.apiServer;
      await expectOneUpConverges();
      await expectFlag(undefined);
    }));

  test("a new flag whose SSH connection is cut in the middle of the swap", () =>
    loaded("a cut connection", async () => {
      stack.settings.apiServer = { extraArgs: { "max-requests-inflight": 900 } };
      const swapping = "/var/lib/keelson/units/kube-apiserver/swapping";
      const cut = `until [ -e ${swapping} ]; do sleep 0.05; done; kill -9 $(pgrep --uid admin sshd)`;
      await Promise.all([stack.on("cp-2", cut), stack.failingUp()]);
      await expectOneUpConverges();
      await expectFlag("900");
    }));

  test("an upgrade that is reverted", () =>
    loaded("an interrupted and reverted upgrade", async () => {
      stack.settings.kubernetesVersion = "1.34.3";
      await stack.stockMirror();
      await killDuring(...on(["cp-1", "cp-2"], "kube-apiserver"));
      stack.settings.kubernetesVersion = "1.33.4";
      await expectOneUpConverges();
      await expectVersions(stack);
    }));

  test("an upgrade that is killed twice", () =>
    loaded("an interrupted upgrade", async () => {
      stack.settings.kubernetesVersion = "1.34.3";
      await killDuring(...on(["cp-2", "cp-3"], "kube-apiserver", "kube-scheduler"));
      await killDuring(...on(["cp-1", "cp-3", "worker-1"], "kubelet"));
      await expectOneUpConverges();
      await expectVersions(stack);
    }));
});
