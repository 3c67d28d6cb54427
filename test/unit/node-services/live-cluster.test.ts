import { describe, expect, test } from "vitest";
import { isFounded } from "../../../components/cluster/founding.ts";
import { controlPlaneNodes } from "../../../components/spec/index.ts";
import { checkFeatures } from "../../fixtures/engine.ts";
import { blankHost, livingHost, unitFacts } from "../../fixtures/facts.ts";
import { editNode, nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

/** The refusals of an edit to a cluster that was built from `built`, and lost the `wiped` disks. */
function refusals(edit: object, { built = {}, wiped = [] as string[] } = {}) {
  const [old, spec] = [specOf(built), specOf({ ...built, ...edit })];
  const hasQuorum = wiped.length < controlPlaneNodes(old).length / 2;
  const units = hasQuorum ? {} : { etcd: { unhealthyReason: "is not healthy" } };
  const facts = spec.nodes.map((node) => {
    const was = old.nodes.find(({ name }) => name === node.name && !wiped.includes(name));
    return [node.name, was ? livingHost(old, was, units) : blankHost(node)] as const;
  });
  return checkFeatures(spec, new Map(facts)).map(({ path, message }) => `${path}: ${message}`);
}

test.each([
  ["no edit", {}],
  ["a new worker", { nodes: nodeMap(3, 2) }],
  ["a worker less", { nodes: nodeMap(3, 0) }],
  ["two new control-plane nodes", { nodes: nodeMap(5, 1) }],
  ["a later patch version", { kubernetesVersion: "1.34.4" }],
  ["an earlier patch version", { kubernetesVersion: "1.34.2" }],
  ["a patch version with a new worker", { kubernetesVersion: "1.34.4", nodes: nodeMap(3, 2) }],
])("a living cluster takes %s", (_, edit) => {
  expect(refusals(edit)).toEqual([]);
});

test("one control-plane node may become three", () => {
  expect(refusals({ nodes: nodeMap(3, 1) }, { built: { nodes: nodeMap(1, 1) } })).toEqual([]);
});

test("hosts that were not surveyed give no refusal", () => {
  expect(checkFeatures(specOf(), new Map())).toEqual([]);
});

test.each([
  ["podCidr", "10.244.0.0/16", "10.200.0.0/16"],
  ["serviceCidr", "10.96.0.0/12", "10.100.0.0/16"],
  ["nodeMaskSize", 24, 25],
  ["clusterDomain", "cluster.local", "cluster.example"],
])("network.%s cannot change, which is said once and not for each node", (key, old, value) => {
  expect(refusals({ network: { [key]: value } })).toEqual([
    `network.${key}: cannot change from ${old} to ${value}. Set it back. Another value needs a new cluster.`,
  ]);
});

test("a node keeps its address and its role", () => {
  const fix =
    "Set it back. In one pulumi up, remove this node and add one with a new name on a blank host. A worker can also be removed in one pulumi up and added anew in the next.";
  expect(refusals(editNode("worker-1", { address: "192.0.2.99" }))).toEqual([
    `nodes.worker-1.address: cannot change from 192.0.2.21 to 192.0.2.99. ${fix}`,
  ]);
  expect(refusals(editNode("worker-1", { role: "control-plane" }, nodeMap(4, 1)))).toEqual([
    `nodes.worker-1.role: cannot change from worker to control-plane. ${fix}`,
  ]);
});

test("a living worker's name cannot move to a blank host", () => {
  const edit = editNode("worker-1", { address: "192.0.2.99" });
  expect(refusals(edit, { wiped: ["worker-1"] })).toEqual([
    expect.stringMatching(/^nodes.worker-1.address: cannot change from .* to 192.0.2.99/),
  ]);
});

describe("etcd's members", () => {
  const lostQuorum = (names: string) =>
    `nodes: etcd has lost its quorum with the data on ${names}, and Keelson never founds a cluster twice. Bring those disks back, set restore to a snapshot (docs/restore.md), or destroy the stack.`;

  test("may include some whose join was cut short", () => {
    const spec = specOf();
    const blank = spec.nodes.map((node) => [node.name, blankHost(node)] as const);
    const facts = new Map([...blank, ["cp-1", livingHost(spec, nodeOf(spec, "cp-1"))]]);
    expect(checkFeatures(spec, facts)).toEqual([]);
  });

  test.each([
    [3, ["cp-1"]],
    [5, ["cp-1", "cp-4"]],
  ])("of %i may lose the disks of %j", (size, wiped) => {
    expect(refusals({}, { built: { nodes: nodeMap(size, 1) }, wiped })).toEqual([]);
  });

  test.each([
    [1, ["cp-1"]],
    [3, ["cp-1", "cp-3"]],
    [3, ["cp-1", "cp-2", "cp-3"]],
    [5, ["cp-1", "cp-2", "cp-5"]],
  ])("of %i may not lose the disks of %j", (size, wiped) => {
    const built = { nodes: nodeMap(size, 1) };
    expect(refusals({}, { built, wiped })).toEqual([lostQuorum(wiped.join(", "))]);
  });
});

describe("an interrupted first run", () => {
  const spec = specOf();
  const first = livingHost(spec, nodeOf(spec, "cp-1"));
  const blank = spec.nodes.map((node) => [node.name, blankHost(node)] as const);
  const reached = (...names: string[]) => {
    const units = new Map(names.map((name) => [name, unitFacts()]));
    const etcdMembers = units.has("etcd") ? first.etcdMembers : [];
    return new Map([...blank, ["cp-1", { ...first, units, etcdMembers }]]);
  };

  test("goes on, though only one member of three had started", () => {
    const facts = reached("runtime", "kubelet", "etcd");
    expect(isFounded(facts)).toBe(true);
    expect(checkFeatures(spec, facts)).toEqual([]);
  });

  test("may take another version until etcd has started", () => {
    const facts = reached("runtime", "kubelet");
    expect(isFounded(facts)).toBe(false);
    expect(checkFeatures(specOf({ kubernetesVersion: "1.33.5" }), facts)).toEqual([]);
  });
});

test("a living worker alone shows that the cluster was founded", () => {
  const spec = specOf();
  expect(isFounded(new Map([["worker-1", livingHost(spec, nodeOf(spec, "worker-1"))]]))).toBe(true);
});
