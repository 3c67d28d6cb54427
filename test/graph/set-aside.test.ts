import { beforeEach, describe, expect, test, vi } from "vitest";
import { awaitOutput } from "../../components/engine/pulumi/internals.ts";
import { ailing, away, surveyOf, wiped } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { before, declareCluster, dueIn, mocked, visiting } from "../fixtures/mock-cluster.ts";
import { editNode, nodeMap, specOf } from "../fixtures/specs.ts";
beforeEach(() => void vi.clearAllMocks());

const nodes = nodeMap(1, 2);
const built = specOf({ nodes });
const pinned = Object.fromEntries(built.nodes.map(({ name }) => [name, hostKeyFrom(name)]));
const having = (changes: object) => (host) => ({ ...host, ...changes });
const late = having({ clockOffset: -600 });
const full = having({ freeSpace: 36 });
const runOf = (edit: object, changes: object, more = {}) => {
  const spec = specOf({ nodes, ...edit });
  return declareCluster(spec, { pinned, visit: visiting(surveyOf(built, spec, changes)), ...more });
};
const pendingIn = async ({ cluster }) =>
  JSON.parse(await awaitOutput(cluster.pendingNodes.apply(JSON.stringify)));
const repair = { "cp-1": ailing("kube-scheduler") };
const grown = nodeMap(1, 3);
const withoutSudo = (node) =>
  node.name === "worker-1"
    ? { problem: { path: "nodes.worker-1", message: "sudo wants a password." }, lacksAccess: false }
    : visiting(surveyOf(built, specOf({ nodes: grown }), repair))(node);

describe("a worker that has joined", () => {
  test.each([
    ["clock is 600 seconds behind", {}, { "worker-1": late }, {}],
    ["less than 64 MiB free", {}, { "worker-1": full }, {}],
    ["sudo wants a password", {}, {}, { visit: withoutSudo }],
    ["not the one pinned", {}, {}, { pinned: { ...pinned, "worker-1": hostKeyFrom("old") } }],
    [
      "not the one in the stack file",
      editNode("worker-1", { ssh: { hostKey: hostKeyFrom("typo") } }, grown),
      {},
      {},
    ],
  ])("gets nothing, and holds up no repair: %s", async (reason, edit, changes, more) => {
    const run = await runOf({ nodes: grown, ...edit }, { ...repair, ...changes }, more);
    expect(run.errors).toEqual([]);
    expect(await pendingIn(run)).toEqual({ "worker-1": expect.stringContaining(reason) });
    expect(run.warnings.join()).toMatch(/wait for a later pulumi up:\nnodes.worker-1/);
    expect(dueIn(run)["cp-1/kube-scheduler"]).toBe("kube-scheduler is not healthy");

    const own = run.commands.filter(({ id }) => id.startsWith("worker-1/"));
    expect(own.filter(({ inputs }) => inputs.create)).toEqual([]);
    const machine = own.find(({ id }) => id === "worker-1/machine");
    expect(machine.ignoreChanges).toEqual(["connection.hostKey"]);
    for (const dial of [mocked.sendInstaller, mocked.probe]) {
      const dialled = dial.mock.calls.map(([{ name }]) => name);
      expect(dialled).toContain("worker-3");
      expect(dialled).not.toContain("worker-1");
    }
  });

  test("is not believed, since its key was not compared", async () => {
    const restore = { requestedAt: "today", snapshot: "a.db" };
    const run = await runOf(
      { restore },
      {
        "cp-1": (_, node) => ({ ...wiped(_, node), snapshots: ["a.db"] }),
        "worker-1": having({ clockOffset: 600, restores: ["today"] }),
      },
    );
    expect(run.errors).toEqual([]);
    expect(dueIn(run)).toHaveProperty(["cp-1/restore-data"]);
    expect(await pendingIn(run)).toHaveProperty(["worker-1"]);
  });
});

test.each([
  ["a control-plane host", {}, { "cp-1": late }, "nodes.cp-1: the host's clock"],
  ["a new worker", { nodes: grown }, { "worker-3": full }, "nodes.worker-3: the file system"],
  [
    "a worker that is another node",
    {},
    { "worker-1": (host) => ({ ...host, claim: host.claim.replace("worker-1", "worker-2") }) },
    "the host is already node worker-2",
  ],
  [
    "a lasting setting of a worker with a fault",
    {},
    {
      "worker-1": (host) => ({
        ...late(host),
        settings: new Map([...host.settings, ["PROVIDER_ID", "metal://1"]]),
      }),
    },
    "nodes.worker-1.providerId: cannot change",
  ],
  [
    "a stage of a rotation",
    { rotation: { ca: { generation: 2, stage: "trust" } } },
    {
      "worker-1": (host) => {
        const kubelet = { ...host.units.get("kubelet"), fingerprint: "f" };
        return { ...late(host), units: new Map([...host.units, ["kubelet", kubelet]]) };
      },
    },
    "nodes.worker-1: the host's clock",
  ],
])("the run is still refused for %s", async (_, edit, changes, refusal) => {
  const { errors, commands } = await runOf(edit, changes);
  expect(errors).toEqual([expect.stringContaining(refusal)]);
  expect(commands.filter(({ inputs }) => inputs.create)).toEqual([]);
});

test("a full disk on a joined control-plane host is a warning", async () => {
  const run = await runOf({}, { "cp-1": full });
  expect([run.errors, await pendingIn(run)]).toEqual([[], {}]);
  expect(run.warnings).toEqual([expect.stringContaining("nodes.cp-1: the file system")]);
});

test("while the cluster hibernates, a worker with a fault is pending and one that is off is not", async () => {
  const changes = { "cp-1": away, "worker-1": late, "worker-2": away };
  const run = await runOf({ hibernated: true }, changes, { remembered: { "cluster/sleep": "{}" } });
  expect([run.errors, Object.keys(await pendingIn(run))]).toEqual([[], ["worker-1"]]);
});

describe("certificateExpiry", () => {
  const old = "2001-01-01T00:00:00.000Z";
  const holdingOld = having({ expiries: new Map([["/etc/kubernetes/pki/a.crt", new Date(old)]]) });
  const expiryIn = ({ cluster }) => awaitOutput(cluster.certificateExpiry);
  const memoryIn = ({ resources }) => resources.find(({ id }) => id === "certificate-expiry");

  test("is the new date once every host has its credentials, as in the next run", async () => {
    const [renewal, next] = [await runOf({}, { "*": holdingOld }), await runOf({}, {})];
    expect(await expiryIn(renewal)).not.toBe(old);
    expect(await expiryIn(next)).toBe(await expiryIn(renewal));
    expect(memoryIn(next).inputs).toEqual(memoryIn(renewal).inputs);
    // These need the API, whose provider waits for all the other Units.
    const units = ["cp-1/roster", "cp-1/rotation", "worker-2/pod-network"];
    expect(before(renewal, "certificate-expiry")).toEqual(expect.arrayContaining(units));
  });

  test("stays the remembered date while a worker is left out", async () => {
    const remembered = { "cluster/certificate-expiry": old };
    const run = await runOf({}, { "worker-1": away }, { remembered });
    expect([await expiryIn(run), memoryIn(run).ignoreChanges]).toEqual([old, ["input"]]);
  });

  test("takes the other hosts' date for that worker's, if none is remembered", async () => {
    expect(await expiryIn(await runOf({}, { "*": holdingOld, "worker-1": away }))).toBe(old);
  });
});
