import { afterAll, expect, test, vi } from "vitest";
import { away, surveyOf, wiped } from "../fixtures/facts.ts";
import { declareCluster, mocked, visiting } from "../fixtures/mock-cluster.ts";
import { losing, nodeMap, specOf, without } from "../fixtures/specs.ts";

afterAll(() => void vi.resetAllMocks());

const all = nodeMap(1, 2);
const built = specOf({ nodes: all });
const restore = { requestedAt: "friday", snapshot: "good.db" };
const reinstalled = (host, node) => ({ ...wiped(host, node), snapshots: ["good.db"] });
const machine = (node, outputs) => ({
  urn: `urn:pulumi:test::keelson::keelson:index:Cluster$keelson:index:Hosts$command:remote:Command::cluster/${node}/machine`,
  outputs,
});
// A node that an earlier run marked lost has no teardown.
const state = [
  ...Object.keys(all).map((node) => machine(node, { delete: "teardown" })),
  machine("worker-9", {}),
];

async function errorsOf(settings, change = reinstalled, preview = false) {
  mocked.readStackState.mockImplementation(async (isWanted) =>
    state.filter(({ urn }) => isWanted(urn)),
  );
  const spec = specOf({ restore, ...settings });
  const visit = visiting(surveyOf(built, spec, { "cp-1": change }));
  return (await declareCluster(spec, { visit, preview })).errors.join("\n");
}

const nodes = without(all, "worker-2");

test("a restore onto a blank control plane refuses a removal that only the state shows", async () => {
  expect(await errorsOf({ nodes })).toContain('set confirmNodeRemoval: ["worker-2"]');
});

test.each([
  ["no node leaves", { nodes: all }],
  ["the removal is confirmed", { nodes, confirmNodeRemoval: ["worker-2"] }],
  ["the node is marked lost", { nodes: losing(all, "worker-2") }],
])("it goes on if %s", async (_, settings) => {
  expect(await errorsOf(settings)).toBe("");
});

test("a preview that reaches no control-plane host leaves the question to up", async () => {
  expect(await errorsOf({ nodes }, away, true)).toBe("");
});
