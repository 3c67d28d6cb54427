import { describe, expect, test } from "vitest";
import { ailing, away, surveyOf, wiped } from "../fixtures/facts.ts";
import { before, declareCluster, dueIn, visiting } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf, without } from "../fixtures/specs.ts";

const built = specOf();
const restore = { requestedAt: "friday", snapshot: "good.db" };
const spec = specOf({ restore });
const members = ["cp-1", "cp-2", "cp-3"];
const having = (facts) => (host) => ({ ...host, ...facts });
const onCp2 = { "cp-2": having({ snapshots: ["good.db"] }) };

const runWith = (spec, ...changes) =>
  declareCluster(spec, { visit: visiting(surveyOf(built, spec, ...changes)) });

/** The steps of the restore that have a script to run. */
const running = ({ commands }) =>
  commands.filter(({ id, inputs }) => /\/restore-/.test(id) && inputs.create).map(({ id }) => id);

describe("a new request", async () => {
  const run = await runWith(spec, onCp2);

  test("checks the snapshot where it is, before any member stops", () => {
    expect(run.errors).toEqual([]);
    expect(running(run).filter((id) => id.endsWith("check"))).toEqual(["cp-2/restore-check"]);
    for (const name of members)
      expect(before(run, `${name}/restore-stop`)).toContain("cp-2/restore-check");
    // The others wait for the API.
    const units = run.units.filter(({ id }) => !/(roster|pod-network|rotation)$/.test(id));
    for (const { id } of units) expect(before(run, id)).toContain("cp-2/restore-data");
    expect(run.warnings.join()).toContain("every object goes back to good.db");
  });

  test("seeds one member after the others have lost their data, and they then join it", () => {
    const seeding = run.commands.filter(({ inputs }) =>
      /replace\.sh \S+ friday$/.test(inputs.create),
    );
    expect(seeding.map(({ id }) => id)).toEqual(["cp-2/restore-data"]);
    expect(before(run, "cp-2/restore-data")).toEqual(
      expect.arrayContaining(["cp-1/restore-data", "cp-3/restore-data", "cp-3/restore-stop"]),
    );
    expect(before(run, "cp-3/etcd")).toEqual(expect.arrayContaining(["cp-2/etcd", "cp-1/etcd"]));
    expect(dueIn(run)["cp-1/kube-apiserver"]).toContain("starts anew after the restore");
    expect(before(run, "worker-1/restore")).toContain("cp-3/kube-apiserver");
  });
});

test("a request that any node has met stops nothing, even on a control plane that is all new", async () => {
  const met = { "worker-1": having({ restores: ["friday"] }) };
  const grown = await runWith(specOf({ restore, nodes: nodeMap(5, 1) }), onCp2, met);
  expect([grown.errors, running(grown)]).toEqual([[], []]);
  const blank = await runWith(spec, { "cp-1": wiped, "cp-2": wiped, "cp-3": wiped }, met);
  expect(blank.errors.join()).toContain("etcd has lost its quorum");
});

test("a run that was cut short after the seeding only starts the cluster", async () => {
  const seeded = { "cp-3": having({ seededFor: "friday" }), "cp-1": wiped, "cp-2": wiped };
  const run = await runWith(spec, { "*": ailing("etcd", "kube-apiserver") }, seeded);
  expect([run.errors, running(run)]).toEqual([[], []]);
  expect(before(run, "cp-1/etcd")).toContain("cp-3/etcd");
});

test("a preview without SSH runs no step, but shows the request", async () => {
  const visit = visiting(surveyOf(built, spec, { "*": away }));
  const run = await declareCluster(spec, { visit, preview: true });
  expect([run.errors, running(run)]).toEqual([[], []]);
  expect(run.commands.find(({ id }) => id === "cp-1/restore").inputs.create).toMatch(/friday$/);
});

test.each([
  ["a snapshot that is nowhere", spec, "The newest are other.db"],
  [
    "a missing file",
    specOf({ restore: { requestedAt: "friday", file: "no.db" } }),
    "is not a file",
  ],
  [
    "a living member that would keep the old data",
    specOf({ restore, nodes: without(nodeMap(3, 1), "cp-2", "cp-3") }),
    "cp-2, cp-3 would keep etcd's old data",
  ],
])("%s is refused", async (_, spec, text) => {
  const run = await runWith(spec, { "cp-1": having({ snapshots: ["other.db"] }) });
  expect(run.errors.join()).toContain(text);
  expect(run.commands.filter(({ id }) => id.endsWith("restore-stop"))).toEqual([]);
});
