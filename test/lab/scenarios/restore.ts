import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { wipeHost } from "../../../lab/index.ts";
import {
  controlPlaneNames,
  etcdctl,
  eventually,
  expectNodesReady,
  expectOneEtcdCluster,
  expectServiceAnswers,
  restartedBy,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

const snapshots = "/var/backups/keelson/snapshots";
const inStock = "--namespace=stock";

const configMap = (name) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "stock" },
  data: { name },
});

function stock(size) {
  const metadata = { name: "stock", namespace: "stock" };
  const { spec, metadata: pod } = webPod("stock");
  const template = { metadata: { labels: pod.labels }, spec };
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "stock" } },
    { apiVersion: "v1", kind: "Secret", metadata, stringData: { word: "swordfish" } },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { replicas: 2, selector: { matchLabels: pod.labels }, template },
    },
    ...Array.from({ length: size }, (_, index) => configMap(`item-${index}`)),
  ];
}

/** What the objects are, whatever their status has become. */
async function inventory(stack) {
  const { items } = await stack.get("configmaps,secrets,deployments", inStock);
  return items.map(({ kind, metadata: { name, uid }, data, spec }) => [
    kind,
    name,
    uid,
    data,
    spec,
  ]);
}

async function fill(stack, size) {
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: stock(size) });
  succeeded(await stack.run(["kubectl", "apply", "--server-side", "--filename=-"], { input }));
  await stack.kubectl("rollout", "status", "deployment/stock", inStock);
  const objects = await inventory(stack);
  expect(objects.length).toBeGreaterThan(size + 1);
  return objects;
}

/** What happens after the snapshot, and must be undone. */
async function damage(stack) {
  await stack.kubectl("delete", "deployment/stock", "secret/stock", "configmap/item-7", inStock);
  await stack.apply(configMap("later"));
}

const revisionOf = async (stack) =>
  BigInt(
    JSON.parse(await stack.kubectl("get", "--raw=/api/v1/namespaces")).metadata.resourceVersion,
  );

async function expectRestored(stack, objects) {
  expect(await inventory(stack)).toEqual(objects);
  await expectOneEtcdCluster(stack);
  // The controllers, the scheduler and the worker's kubelet all have to act for this.
  await stack.kubectl("delete", "pods", "--all", inStock, "--wait=false");
  await eventually(async () => {
    await expectNodesReady(stack);
    const { items } = await stack.get("pods", inStock);
    const states = items.map(({ metadata, status }) => [metadata.deletionTimestamp, status.phase]);
    expect(states).toEqual(Array(2).fill([undefined, "Running"]));
  });
  await eventually(() => stack.expectNothingToDo());
}

async function reinstall(stack, ...names) {
  const accept = async (name) => {
    await wipeHost(stack.lab, name);
    const hostKey = await stack.on(name, "cut -d ' ' -f 1,2 /etc/ssh/ssh_host_ed25519_key.pub");
    stack.settings.nodes[name].ssh = { hostKey };
  };
  await Promise.all(names.map(accept));
}

/** Takes a snapshot as a user does, and returns the path of the download. */
export async function backUp(stack, name) {
  const file = join(stack.folder, name);
  const options = ["--stack", stack.name, "--config-file", stack.file, "--output", file];
  succeeded(await stack.run(["keelson", "backup", ...options]));
  return file;
}

/** Expects `up` to refuse the snapshot with nothing restarted, and returns what it said. */
async function refusalOfSnapshot(stack, source) {
  const { restore } = stack.settings;
  stack.settings.restore = { requestedAt: "refused", ...source };
  let output;
  expect(await restartedBy(stack, async () => (output = await stack.failingUp()))).toEqual([]);
  Object.assign(stack.settings, { restore });
  expect(output).toContain("The snapshot was refused, and nothing was stopped");
  return output;
}

export async function takeOn(stack, host) {
  const said = await stack.on(host, "bash /var/lib/keelson/bin/backup/take.sh");
  return basename(/^fact\tsnapshot\t(\S+)/m.exec(said)[1]);
}

/** Takes a snapshot on `holder`, damages the stock, and goes back to the snapshot. */
async function restoreLivingCluster(stack, holder) {
  const objects = await inventory(stack);
  const snapshot = await takeOn(stack, holder);
  await damage(stack);
  const revision = await revisionOf(stack);
  stack.settings.restore = { requestedAt: "a bad deploy", snapshot };
  expect(await stack.preview()).toContain(`every object goes back to ${snapshot}`);

  const restarted = await restartedBy(stack, async () => {
    await stack.up();
    await expectRestored(stack, objects);
  });
  const last = controlPlaneNames(stack).at(-1);
  const caches = ["worker-1 kubelet", "worker-1 kube-proxy", `${last} kube-controller-manager`];
  expect(restarted).toEqual(expect.arrayContaining(caches));
  expect(restarted).not.toContain("worker-1 containerd");
  expect(await revisionOf(stack)).toBeGreaterThan(revision);
  for (const host of controlPlaneNames(stack)) {
    await stack.on(host, `ls /var/backups/keelson/etcd-*/member/snap/db`);
  }
  await stack.on("cp-1", `ls ${snapshots}/*-before-restore.db`);

  await stack.apply(configMap("afterwards"));
  expect(await restartedBy(stack, () => stack.up())).toEqual([]);
  await stack.kubectl("delete", "configmap", "afterwards", inStock);
}

/** Needs cp-1 and worker-1, and no bucket. */
export function restoreInPlace(stack) {
  test("the cluster goes back to a snapshot, once, and keeps its old data", async () => {
    await fill(stack, 20);
    await restoreLivingCluster(stack, "cp-1");
  });
}

export function restoreAfterTotalLoss(stack) {
  test("1,000 objects and a Secret return after every control-plane host was wiped", async () => {
    const objects = await fill(stack, 1000);
    const file = await backUp(stack, "total-loss.db");
    await damage(stack);
    const revision = await revisionOf(stack);
    await reinstall(stack, ...controlPlaneNames(stack));
    expect(await stack.refusalOf({})).toContain("set restore to a snapshot");

    stack.settings.restore = { requestedAt: "total loss", file };
    await stack.up();
    await expectRestored(stack, objects);
    expect(await revisionOf(stack)).toBeGreaterThan(revision);
    await startPods(stack, webPod("restored"), webPod("restored-peer"));
    await expectServiceAnswers(stack, { from: "restored", to: "restored-peer" });
  });
}

/** After `restoreAfterTotalLoss`, on a stack with a bucket. */
export function otherRestores(stack) {
  test("a corrupt snapshot and another cluster's are refused before anything stops", async () => {
    const file = await backUp(stack, "corrupt.db");
    const bytes = readFileSync(file);
    bytes[bytes.indexOf("item-500")] ^= 1;
    writeFileSync(file, bytes);
    expect(await refusalOfSnapshot(stack, { file })).toContain("it is corrupt");

    await stack.on(
      "cp-2",
      `mkdir -p ${snapshots}; ${etcdctl} put /keelson/identity another; ${etcdctl} snapshot save ${snapshots}/foreign.db; ${etcdctl} del /keelson/identity`,
    );
    const output = await refusalOfSnapshot(stack, { snapshot: "foreign.db" });
    expect(output).toContain("it is another cluster's");
  });

  test("a living cluster goes back to one host's snapshot, once, and keeps its old data", () =>
    restoreLivingCluster(stack, "cp-2"));

  test("after the loss of quorum, the bucket's snapshot restores a cluster that then sleeps", async () => {
    const objects = await inventory(stack);
    const snapshot = await takeOn(stack, "cp-3");
    await damage(stack);
    await reinstall(stack, "cp-2", "cp-3");
    expect(await stack.refusalOf({})).toContain("etcd has lost its quorum");

    stack.settings.restore = { requestedAt: "no quorum", snapshot };
    stack.settings.hibernated = true;
    await stack.up();
    for (const host of Object.keys(stack.settings.nodes)) {
      expect(await stack.on(host, "crictl ps --quiet")).toBe("");
    }
    stack.settings.hibernated = false;
    await stack.up();
    await expectRestored(stack, objects);
  });
}

/** Around the tests of a rotation of the encryption key. */
export function restoreWithoutKey(stack, declareRotation) {
  let snapshot;
  beforeAll(async () => {
    snapshot = await takeOn(stack, "cp-1");
  });
  declareRotation();

  test("a snapshot whose encryption key was retired is refused before anything stops", async () => {
    const output = await refusalOfSnapshot(stack, { snapshot });
    expect(output).toContain("its Secrets need the encryption key g1");
  });
}
