import { expect, test } from "vitest";
import { stopHost, wipeHost } from "../../../lab/index.ts";
import {
  controlPlaneNames,
  etcdctl,
  eventually,
  expectNodesReady,
  expectOneEtcdCluster,
  isReady,
  labNodes,
  nodeNames,
  restartedBy,
} from "../support/cluster.ts";
import { startLoadTarget, underLoad } from "../support/load.ts";
import { expectBlank } from "./destruction.ts";

async function makeLeader(stack, name) {
  const members = await stack.on(name, `${etcdctl} member list`);
  const [, id] = new RegExp(`^(\\w+), started, ${name},`, "m").exec(members);
  const endpoints = members.match(/https:\S+:2379/g).join();
  await stack.on(name, `${etcdctl.replace(/https:\S+/, endpoints)} move-leader ${id}`);
}

/** The death itself costs requests, until Kubernetes has noticed it. */
function awaitNoticeOfDeath(stack, host) {
  return eventually(async () => {
    const { items } = await stack.get("pods", "-A", `--field-selector=spec.nodeName=${host}`);
    expect(items.filter(isReady)).toEqual([]);
  });
}

/** Under load, the control plane becomes `names`. Of what stays, only API servers restart. */
async function resize(stack, label, names) {
  const staying = controlPlaneNames(stack).filter((name) => names.includes(name));
  const [worker] = nodeNames(stack).filter((name) => name.startsWith("worker"));
  const clusterId = async () =>
    /"cluster_id":(\d+)/.exec(await stack.on(staying[0], `${etcdctl} member list -w json`))[1];
  const cluster = await clusterId();
  const others = Object.entries(stack.settings.nodes).filter(([, { role }]) => !role);
  const lost = Object.entries(stack.settings.nodes).filter(([, { lost }]) => lost);
  stack.settings.nodes = { ...labNodes(...names), ...Object.fromEntries([...others, ...lost]) };
  await stack.bootHosts(names);

  const up = () => underLoad(stack, label, worker, () => stack.up());
  const restarted = await restartedBy(stack, up, [...staying, worker]);
  // Pods of a node that leaves come to those that stay.
  expect(restarted.filter((name) => !/ (web|coredns)$/.test(name))).toEqual(
    staying.map((name) => `${name} kube-apiserver`),
  );
  expect(await expectOneEtcdCluster(stack)).toBe(cluster);
  await expectNodesReady(stack);
}

/** Of cp-1 to cp-3, cp-1 is off, and the kubeconfig names another. cp-4 takes its place. */
export async function replaceDeadNode(stack) {
  await awaitNoticeOfDeath(stack, "cp-1");
  stack.settings.nodes["cp-1"].lost = true;
  await resize(stack, "replacing cp-1", ["cp-2", "cp-3", "cp-4"]);
}

/** Starts with cp-1, and ends with cp-2, cp-3 and cp-4. */
export function controlPlaneSize(stack) {
  test("one control-plane node becomes three", () =>
    resize(stack, "1 to 3", ["cp-1", "cp-2", "cp-3"]));

  test("three become five, and three again although the leader leaves", async () => {
    await resize(stack, "3 to 5", ["cp-1", "cp-2", "cp-3", "cp-4", "cp-5"]);
    await makeLeader(stack, "cp-5");
    await resize(stack, "5 to 3", ["cp-1", "cp-2", "cp-3"]);
    for (const host of ["cp-4", "cp-5"]) await expectBlank(stack, host);
    expect(await stack.on("cp-1", "ls /var/backups/keelson/snapshots")).toContain("before-removal");
    await stack.expectNothingToDo();
  });

  test("a node that answers cannot be marked lost, nor renamed", async () => {
    const { nodes } = stack.settings;
    const lost = { ...nodes, "cp-2": { ...nodes["cp-2"], lost: true } };
    expect(await stack.refusalOf({ nodes: lost })).toContain(
      "cp-2 is marked lost, but its etcd member answers",
    );
    const renamed = { ...labNodes("cp-1", "cp-2", "worker-1"), third: nodes["cp-3"] };
    expect(await stack.refusalOf({ nodes: renamed })).toMatch(
      /the host is already node cp-3.*add one with a new name on a blank host/,
    );
  });

  test("cp-1 dies for good, and one up replaces it with cp-4", async () => {
    await stopHost("cp-1");
    await stack.kubectl("config", "set-cluster", stack.name, "--server=https://10.77.0.12:6443");
    await replaceDeadNode(stack);
  });

  test("a reinstalled host rejoins once its new key is accepted, and cp-1's entry goes", async () => {
    const cluster = await expectOneEtcdCluster(stack);
    await wipeHost(stack.lab, "cp-3");
    const hostKey = await stack.on("cp-3", "cut -d ' ' -f 1,2 /etc/ssh/ssh_host_ed25519_key.pub");
    const refusal = await stack.refusalOf({});
    expect(refusal).toContain("nodes.cp-3.ssh.hostKey: the host's SSH key is not the one pinned");
    expect(refusal).toContain(hostKey);

    await awaitNoticeOfDeath(stack, "cp-3");
    stack.settings.nodes["cp-3"].ssh = { hostKey };
    delete stack.settings.nodes["cp-1"];
    await underLoad(stack, "a reinstalled host", "worker-1", () => stack.up());
    expect(await expectOneEtcdCluster(stack)).toBe(cluster);
    await expectNodesReady(stack);
    // A replica may have been on that host, and starts in its own time.
    await startLoadTarget(stack);
    // The later scenarios show that the key stays pinned.
    delete stack.settings.nodes["cp-3"].ssh;
  });
}

export function backToOne(stack) {
  test("three control-plane nodes become one", async () => {
    await resize(stack, "3 to 1", ["cp-4"]);
    for (const host of ["cp-2", "cp-3"]) await expectBlank(stack, host);
  });
}
