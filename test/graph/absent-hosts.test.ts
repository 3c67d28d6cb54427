import { describe, expect, test } from "vitest";
import { away, seeingDead, surveyOf } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { declareCluster, dueIn, visiting } from "../fixtures/mock-cluster.ts";
import { losing, nodeMap, specOf } from "../fixtures/specs.ts";

const of = ({ commands }, node: string) => commands.filter(({ id }) => id.startsWith(`${node}/`));

describe("lost nodes", async () => {
  const api = { floatingAddress: "192.0.2.100" };
  const built = specOf({ api, nodes: nodeMap(3, 2) });
  const spec = specOf({ api, nodes: losing(nodeMap(4, 2), "cp-1", "worker-1") });
  const before = await declareCluster(built);
  const facts = surveyOf(built, spec, { "*": seeingDead("cp-1") });
  const run = await declareCluster(spec, { visit: visiting(facts) });

  test.each([
    ["cp-1", ["cp-1/floating-address-removal", "cp-1/machine"]],
    ["worker-1", ["worker-1/machine"]],
  ])("%s keeps just the commands that had a delete script, and they have none", (node, ids) => {
    const urns = (commands) => commands.map(({ urn }) => urn);
    const kept = of(run, node);
    expect(run.errors).toEqual([]);
    expect(kept.map(({ id }) => id).sort()).toEqual(ids);
    expect(urns(kept)).toEqual(urns(of(before, node).filter(({ inputs }) => inputs.delete)));
    for (const { inputs, ignoreChanges } of kept) {
      expect(Object.keys(inputs).sort()).toEqual(["addPreviousOutputInEnv", "connection"]);
      expect(ignoreChanges).toEqual(["connection"]);
    }
  });

  test("are in no file, and nothing dials them", () => {
    const scripted = run.commands.filter(({ inputs }) => inputs.create ?? inputs.delete);
    const naming = scripted.filter(({ inputs }) =>
      /192\.0\.2\.[12]1\b/.test(`${inputs.connection.host} ${inputs.stdin}`),
    );
    expect(naming.map(({ id }) => id)).toEqual([]);
  });

  test("leave etcd through a survivor, whatever its files say", () => {
    expect(dueIn(run)["cp-2/roster"]).toBe("etcd lets cp-1 go");
  });
});

describe("an unreachable host", () => {
  const built = specOf({ nodes: nodeMap(3, 2) });
  const spec = specOf({ nodes: nodeMap(3, 3), maintenance: { rebootedAt: "today" } });
  const without = (node: string) =>
    declareCluster(spec, {
      visit: visiting(surveyOf(built, spec, { [node]: away })),
      pinned: { [node]: hostKeyFrom(node) },
    });

  test("of a worker that has joined gets no change, and holds up no other", async () => {
    const run = await without("worker-1");
    expect(run.errors).toEqual([]);
    expect(run.warnings).toEqual([
      expect.stringContaining(
        "The changes to these workers wait for a later pulumi up:\nnodes.worker-1: it is unreachable.",
      ),
    ]);
    const commands = (node) => of(run, node).filter(({ id }) => id !== `${node}/machine`);
    expect(commands("worker-1")).toHaveLength(commands("worker-2").length);
    for (const { id, inputs, ignoreChanges } of commands("worker-1")) {
      expect(inputs.create, id).toBeUndefined();
      expect(ignoreChanges.toSorted(), id).toEqual(["connection", "create", "stdin", "triggers"]);
    }
    for (const { id, inputs, ignoreChanges } of commands("worker-2")) {
      expect(inputs.create, id).toBeDefined();
      expect(ignoreChanges, id).not.toContain("create");
    }
  });

  test.each([
    ["a control-plane node", "cp-2"],
    ["a worker that has never joined", "worker-3"],
  ])("of %s is refused", async (_, node) => {
    const { errors, commands } = await without(node);
    expect(errors).toEqual([
      expect.stringContaining(`Refused; no host was changed.\nnodes.${node}: it is unreachable.`),
    ]);
    expect(commands.filter(({ inputs }) => inputs.create)).toEqual([]);
  });
});
