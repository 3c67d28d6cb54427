import { describe, expect } from "vitest";
import { checkNodeRemovals } from "../../../components/operations/node-removal/check.ts";
import {
  inventoryScript,
  parseInventory,
} from "../../../components/operations/node-removal/inventory.ts";
import { surveyOf } from "../../fixtures/facts.ts";
import { type FakeHost, test } from "../../fixtures/hosts/fake-host.ts";
import { losing, nodeMap, specOf, without } from "../../fixtures/specs.ts";

const all = nodeMap(3, 4);
const built = specOf({ nodes: all });
const hostname = "kubernetes.io/hostname";

const pod = (name: string, metadata = {}, more = {}) => ({
  metadata: { namespace: "shop", name, ...metadata },
  spec: { nodeName: "worker-1" },
  status: { phase: "Running" },
  ...more,
});
const owned = { ownerReferences: [{ kind: "StatefulSet", controller: true }] };
const on = (key: string, ...values: string[]) => ({
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values }] }] },
  },
});
const volume = (spec: object, phase = "Bound") => ({
  metadata: { name: "pv" },
  spec: { claimRef: { namespace: "shop", name: "data" }, ...spec },
  status: { phase },
});

/** Runs the real script against these objects. A list that is null fails. */
async function inventoryOf(host: FakeHost, { pods = [], volumes = [], dead = [], absent = [] }) {
  const nodes = Object.keys(without(all, ...absent)).map((name) => ({
    metadata: { name, labels: { [hostname]: name, "a.io/zone": name, "keelson.io/mtu": "1500" } },
    status: { conditions: [{ type: "Ready", status: dead.includes(name) ? "Unknown" : "True" }] },
  }));
  for (const [name, items] of Object.entries({ nodes, pods, persistentvolumes: volumes })) {
    if (items) host.write(name, JSON.stringify({ items }));
  }
  host.fake("kubectl", 'for path; do :; done; path=${path##*/}; cat "$ROOT/${path%%\\?*}"');
  return parseInventory((await host.start(["-s"], inventoryScript(["worker-1"])).outcome).output);
}

async function refusalOf(host: FakeHost, changes: object, objects = {}) {
  const spec = specOf(changes);
  const problems = checkNodeRemovals(spec, surveyOf(built, spec), await inventoryOf(host, objects));
  return problems.map(({ message }) => message).join("\n");
}

describe("a worker that leaves", () => {
  const nodes = without(all, "worker-1");
  const local = volume({ local: { path: "/d" }, ...on(hostname, "worker-1") });
  const claim = { persistentVolumeClaim: { claimName: "data" } };
  const user = pod("db", owned, { spec: { nodeName: "worker-1", volumes: [claim, {}] } });

  test("is refused with what it holds and the edit, until that is made", async ({ host }) => {
    const objects = { pods: [pod("debug"), user], volumes: [local] };
    expect(await refusalOf(host, { nodes, confirmNodeRemoval: ["old"] }, objects)).toBe(
      'worker-1 leaves, and holds bound local volumes (pv of shop/data) and pods without a controller (shop/debug). Move or delete those first, or keep the node. To go ahead, set confirmNodeRemoval: ["old", "worker-1"]',
    );
    expect(await refusalOf(host, { nodes, confirmNodeRemoval: ["worker-1"] }, objects)).toBe("");
  });

  test.for([
    ["a driver's volume on it", { volumes: [volume(on(hostname, "worker-1"))] }, true],
    ["a host path that it uses", { volumes: [volume({ hostPath: {} })], pods: [user] }, true],
    ["a volume but no Node", { volumes: [local], absent: ["worker-1"] }, true],
    ["no answer about pods", { pods: null }, true],
    ["no answer about volumes", { volumes: null }, true],
    ["a network volume", { volumes: [volume({ nfs: {} })], pods: [user] }, false],
    ["a zone's disk", { volumes: [volume(on("a.io/zone", "worker-1"))] }, false],
    ["a replicated volume", { volumes: [volume(on(hostname, "worker-1", "worker-2"))] }, false],
    ["another's volume", { volumes: [volume({ local: {}, ...on(hostname, "cp-1") })] }, false],
    ["an unbound volume", { volumes: [{ ...local, status: { phase: "Available" } }] }, false],
    ["a pod that ended", { pods: [pod("done", {}, { status: { phase: "Succeeded" } })] }, false],
    [
      "a static pod",
      { pods: [pod("own", { annotations: { "kubernetes.io/config.mirror": "1" } })] },
      false,
    ],
  ])("with %s", async ([, objects, isRefused], { host }) => {
    expect(await refusalOf(host, { nodes }, objects)).toMatch(isRefused ? /\["worker-1"\]/ : /^$/);
  });

  test("as lost needs no more, unless its Node is Ready", async ({ host }) => {
    const changes = { nodes: losing(all, "worker-1") };
    expect(await refusalOf(host, changes, { pods: null })).toBe("");
    expect(await refusalOf(host, changes, { volumes: [local], dead: ["worker-1"] })).toBe("");
    expect(await refusalOf(host, changes, { volumes: [local] })).toContain("its Node is Ready");
  });
});

test("more than half of the workers leave only if each is named", async ({ host }) => {
  expect(await refusalOf(host, { nodes: without(all, "worker-1", "worker-2") })).toBe("");
  const nodes = without(all, "worker-1", "worker-2", "worker-3");
  expect(await refusalOf(host, { nodes, confirmNodeRemoval: ["worker-1"] })).toMatch(
    /^3 of 4 workers leave at once.* put back worker-2, worker-3\./,
  );
  const confirmNodeRemoval = ["worker-1", "worker-2", "worker-3"];
  expect(await refusalOf(host, { nodes, confirmNodeRemoval })).toBe("");
});

test("a control-plane node is asked about too, and counts as no worker", async ({ host }) => {
  const nodes = without(all, "cp-2", "cp-3", "worker-1", "worker-2");
  expect(await refusalOf(host, { nodes })).toBe("");
  const pods = [pod("debug", {}, { spec: { nodeName: "cp-3" } })];
  expect(await refusalOf(host, { nodes }, { pods })).toContain("cp-3 leaves, and holds pods");
});

test("a Node outside the roster leaves only if Keelson installed it", () => {
  const stray = (host) => ({ ...host, kubelets: new Map([...host.kubelets, ["stray", "1.34.3"]]) });
  const facts = surveyOf(built, built, { "cp-1": stray });
  const pods = [{ node: "stray", name: "shop/debug", claims: [], lacksController: true }];
  const problemsWith = (labels) =>
    checkNodeRemovals(built, facts, { nodes: [{ name: "stray", labels }], volumes: [], pods });
  expect(problemsWith({})).toEqual([]);
  expect(problemsWith({ "keelson.io/mtu": "1500" })).toHaveLength(1);
});

test("an interrupted join is reverted without a confirmation", () => {
  const small = specOf({ nodes: nodeMap(1, 1) });
  const joined = ["cp-2", "cp-3"];
  const versions = joined.map((name) => [name, "1.34.3"]);
  const withNodes = (host) => ({ ...host, kubelets: new Map([...host.kubelets, ...versions]) });
  const facts = surveyOf(small, small, { "cp-1": withNodes });
  const nodes = joined.map((name) => ({ name, labels: { "keelson.io/mtu": "1500" } }));
  expect(checkNodeRemovals(small, facts, { nodes, volumes: [], pods: [] })).toEqual([]);
});

test("a confirmation cannot stay beside its node", () => {
  expect(() => specOf({ confirmNodeRemoval: ["worker-1"] })).toThrow("which nodes still lists");
});
