import { describe, expect, test } from "vitest";
import { ignoreChangesWhileHibernated } from "../../components/api/hibernation.ts";
import { ailing, away, surveyOf } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { before, declareCluster, dueIn, visiting } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const spec = specOf({ hibernated: true });
const digests = { hibernated: "true", ssh: "one", dns: "one" };
const remembered = { "cluster/sleep": JSON.stringify({ dns: "one" }) };
const pinned = Object.fromEntries(spec.nodes.map(({ name }) => [name, hostKeyFrom(name)]));
const sleeping = (sleep) => (host) => ({ ...ailing("kubelet", "etcd")(host), sleep });
const runWith = (run, ...changes) =>
  declareCluster(spec, {
    digests,
    pinned,
    ...run,
    visit: visiting(surveyOf(spec, spec, ...changes)),
  });
const scripted = ({ commands }) =>
  commands.filter(({ inputs }) => inputs.triggers && inputs.create).map(({ id }) => id);

test("a cluster stops from the top down, after all else and after the state has noted it", async () => {
  const run = await runWith({});
  expect(run.errors).toEqual([]);
  const order = ["cp-3/rotation", "sleep", "cp-1/sleep-workloads", "cp-3/sleep-controllers"];
  order.push("worker-1/sleep", "cp-2/sleep-api", "cp-1/sleep");
  for (const [index, id] of order.entries()) {
    expect(before(run, id)).toEqual(expect.arrayContaining(order.slice(0, index)));
  }
  expect(before(run, "cp-1/sleep-workloads")).toEqual(
    expect.arrayContaining(["cluster-dns-coredns", "cp-2/backup"]),
  );
});

describe("while it sleeps", () => {
  test("up dials no host that is off", async () => {
    const run = await runWith({ remembered }, { "*": away });
    expect([run.errors, run.warnings, scripted(run)]).toEqual([[], [], []]);
    const provider = run.resources.find(({ type }) => type === "pulumi:providers:kubernetes");
    expect(provider.ignoreChanges).toContain("kubeconfig");
  });

  test("up starts nothing on hosts that are on, and puts one that woke back to sleep", async () => {
    const run = await runWith(
      { remembered },
      { "*": sleeping("asleep"), "cp-2": sleeping("stopping") },
    );
    expect(run.errors).toEqual([]);
    expect(scripted(run).filter((id) => !/\/sleep(-api|-controllers)?$/.test(id))).toEqual([]);
    expect(Object.keys(dueIn(run)).sort()).toEqual([
      "cp-2/sleep",
      "cp-2/sleep-api",
      "cp-2/sleep-controllers",
    ]);
  });

  test("edits are refused by name, except to ssh", async () => {
    const edited = { hibernated: "true", ssh: "two", dns: "two", vpa: "one" };
    const { errors } = await runWith({ remembered, digests: edited }, { "*": away });
    expect(errors.join().match(/^\w+(?=: cannot change while the cluster hibernates)/gm)).toEqual([
      "dns",
      "vpa",
    ]);
  });

  test("objects and tasks keep what the state has, and keys do not", async () => {
    const ignored = async (type, isAsleep = true) => {
      const resource = { type, custom: true, props: { data: "new" }, opts: {} };
      return (await ignoreChangesWhileHibernated(Promise.resolve(isAsleep))(resource))?.opts
        .ignoreChanges;
    };
    expect(await ignored("kubernetes:core/v1:Secret")).toEqual(["data"]);
    expect(await ignored("command:remote:Command")).toEqual(["data"]);
    expect(await ignored("tls:index/privateKey:PrivateKey")).toBeUndefined();
    expect(await ignored("kubernetes:core/v1:Secret", false)).toBeUndefined();
  });
});

test("a node cannot leave in the run that stops the cluster", async () => {
  const visit = visiting(surveyOf(specOf({ nodes: nodeMap(3, 2) }), spec));
  const { errors } = await declareCluster(spec, { visit });
  expect(errors.join()).toContain("hibernated: worker-2 cannot leave");
});

test("hosts that are off before the cluster has slept are refused", async () => {
  const { errors } = await runWith({}, { "*": away });
  expect(errors.join()).toContain("nodes.cp-1: it is unreachable");
});

test.each([
  ["one control-plane host", { "cp-2": away }],
  ["the control plane", { "cp-1": away, "cp-2": away, "cp-3": away }],
])("after a failed hibernation, the cluster is awake although %s is away", async (_, changes) => {
  const { errors } = await runWith({ remembered }, changes);
  expect(errors.join()).toContain("nodes.cp-2: it is unreachable");
});
