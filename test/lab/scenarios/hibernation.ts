import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHost, stopHost } from "../../../lab/index.ts";
import {
  controlPlaneNames,
  cordonedNodes,
  eventually,
  expectNodesReady,
  expectServiceAnswers,
  nodeNames,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { startLoadTarget } from "../support/load.ts";

const staleAttachment = {
  apiVersion: "storage.k8s.io/v1",
  kind: "VolumeAttachment",
  metadata: { name: "stale", finalizers: ["external-attacher/example"] },
  spec: {
    attacher: "csi.example.com",
    nodeName: "worker-1",
    source: { persistentVolumeName: "gone" },
  },
};

function addChart(stack) {
  const folder = join(stack.folder, "note");
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: note\nversion: 1.0.0\n");
  const note = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "note" },
    data: { to: "self" },
  };
  writeFileSync(join(folder, "templates/note.yaml"), JSON.stringify(note));
  stack.settings.addons = { note: { chart: { folder, namespace: "default" } } };
}

async function objectsOf(stack) {
  const { items } = await stack.get(
    "deployments,daemonsets,services,configmaps,secrets,nodes",
    "-A",
  );
  const bare = await stack.get("pod", "bare");
  return [...items, bare].map(({ metadata, spec }) => [
    metadata.name,
    metadata.uid,
    spec?.replicas,
  ]);
}

/** When each of these containers ended, on any host. */
async function endsOf(stack, hosts, name) {
  const script = `crictl inspect -o go-template --template '{{.status.finishedAt}}' $(crictl ps -a -q -l --name '^${name}$')`;
  return (await Promise.all(hosts.map((host) => stack.on(host, script)))).map(Date.parse);
}

const onEach = (stack, action) => Promise.all(nodeNames(stack).map(action));

const expectAsleep = (stack) =>
  onEach(stack, async (host) => {
    expect(await stack.on(host, "crictl ps -q; systemctl is-active kubelet || true")).toBe(
      "inactive",
    );
  });

/** Expects a snapshot, and that each layer has ended before the one below it. */
async function fallAsleep(stack) {
  stack.settings.hibernated = true;
  await stack.up();
  await expectAsleep(stack);
  const servers = controlPlaneNames(stack);
  const ends = await Promise.all([
    endsOf(stack, servers, "kube-controller-manager"),
    endsOf(stack, ["worker-1"], "kube-proxy"),
    endsOf(stack, servers, "kube-apiserver"),
    endsOf(stack, servers, "etcd"),
  ]);
  for (const [index, layer] of ends.slice(1).entries()) {
    expect(Math.min(...layer)).toBeGreaterThan(Math.max(...ends[index]));
  }
  await stack.on("cp-1", "ls /var/backups/keelson/snapshots/*-before-hibernation.db");
}

/** Old workloads run again, a new pod reaches the pod `bare`, and nothing is left to do. */
async function expectWorking(stack) {
  await eventually(async () => {
    await expectNodesReady(stack);
    const { items } = await stack.get("deployments", "-A");
    expect(items.map(({ status }) => status.readyReplicas)).toEqual(
      items.map(({ spec }) => spec.replicas),
    );
  });
  await startPods(stack, webPod("morning"));
  await expectServiceAnswers(stack, { from: "morning", to: "bare" });
  await stack.expectNothingToDo();
}

/** Needs cp-1 and worker-1. */
export function sleepAndWake(stack) {
  let objects;

  test("the cluster stops from the top down, and a boot does not wake it", async () => {
    await startPods(stack, webPod("bare"));
    objects = await objectsOf(stack);
    await fallAsleep(stack);
    await onEach(stack, (host) => stopHost(host));
    await onEach(stack, (host) => startHost(stack.lab, host));
    await onEach(stack, (host) => eventually(() => stack.on(host, "crictl version")));
    await expectAsleep(stack);
  });

  test("it wakes with every object and replica count, and no cordon", async () => {
    stack.settings.hibernated = false;
    await stack.up();
    expect(await objectsOf(stack)).toEqual(objects);
    expect(await cordonedNodes(stack)).toEqual([]);
    await expectWorking(stack);
  });
}

export function hibernation(stack) {
  let objects;

  test("the cluster stops from the top down, past budgets and a stale attachment", async () => {
    addChart(stack);
    await stack.up();
    await Promise.all([startLoadTarget(stack), startPods(stack, webPod("bare"))]);
    await stack.apply(staleAttachment);
    await stack.kubectl("cordon", "cp-3");
    objects = await objectsOf(stack);

    stack.settings.hibernation = { timeout: "40s" };
    await fallAsleep(stack);
  });

  test("with the hosts off, preview and up succeed, and an edit is refused", async () => {
    await onEach(stack, (host) => stopHost(host));
    await stack.preview();
    await stack.up();
    await stack.expectNothingToDo();
    const refusal = await stack.refusalOf({ dns: { replicas: 1 } });
    expect(refusal).toContain("dns: cannot change while the cluster hibernates");
  });

  test("neither a boot nor an up wakes it", async () => {
    await onEach(stack, (host) => startHost(stack.lab, host));
    await stack.up();
    await expectAsleep(stack);
  });

  test("it wakes with every object and replica count, and only the operator's cordon", async () => {
    stack.settings.hibernated = false;
    await stack.up();
    expect(await objectsOf(stack)).toEqual(objects);
    expect(await cordonedNodes(stack)).toEqual(["cp-3"]);
    expect((await stack.get("volumeattachments")).items).toEqual([]);
    await stack.kubectl("uncordon", "cp-3");
    await expectWorking(stack);
  });
}
