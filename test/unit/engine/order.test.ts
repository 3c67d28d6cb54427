import * as fc from "fast-check";
import { expect, test } from "vitest";
import { orderUnits } from "../../../components/engine/rollout/order.ts";
import { foundationUnits, inputsOf } from "../../fixtures/engine.ts";
import { surveyOf, unitNames, withOtherMtu } from "../../fixtures/facts.ts";
import { predecessorsIn } from "../../fixtures/order.ts";
import { nodeMap, specOf } from "../../fixtures/specs.ts";

const controllers = ["kube-controller-manager", "kube-scheduler"];
const workerUnits = ["runtime", "kubelet", "balancer"];
const calm = (spec) => inputsOf(spec, surveyOf(spec, spec));

function plan(nodes: object, isUp: (id: string, index: number) => boolean, changesMtu = true) {
  const spec = specOf({ nodes });
  const units = spec.nodes
    .flatMap(({ name: host, role }) =>
      unitNames[role].map((name) => ({ id: `${host}/${name}`, host, role, name })),
    )
    .map((unit, index) => ({ ...unit, up: isUp(unit.id, index) }));
  const down = units.filter(({ up }) => !up).map(({ id }) => id);
  const facts = surveyOf(spec, spec);
  const order = orderUnits({
    ...inputsOf(spec, changesMtu ? withOtherMtu(facts) : facts),
    isUp: (node, unit) => !down.includes(`${node.name}/${unit}`),
  });

  const earlier = predecessorsIn(order);
  const waits = (later, first) => earlier(later.id).has(first.id);
  return {
    spec,
    units,
    order,
    earlier,
    waits,
    overlap: (a, b) => a !== b && !waits(a, b) && !waits(b, a),
    healthy: (role: string, ...names: string[]) =>
      units.filter((unit) => unit.up && unit.role === role && names.includes(unit.name)),
    toString: () => `${Object.keys(nodes)} with these down: ${down}`,
  };
}

const plans = fc
  .record({
    controlPlanes: fc.constantFrom(1, 3, 5),
    workers: fc.integer({ min: 0, max: 30 }),
    // Nodes are sorted by name, so the roles come in either order.
    prefix: fc.constantFrom("worker", "agent"),
    percentDown: fc.constantFrom(0, 3, 10, 30, 60, 100),
    dice: fc.array(fc.noBias(fc.nat(99)), { minLength: 170, maxLength: 170 }),
  })
  .map(({ controlPlanes, workers, prefix, percentDown, dice }) => {
    const nodes = Object.entries(nodeMap(controlPlanes, workers)).map(([name, node]) => [
      name.replace("worker", prefix),
      node,
    ]);
    return plan(Object.fromEntries(nodes), (_, index) => dice[index] >= percentDown);
  });
const samples = await fc.sample(plans, { seed: 1, numRuns: 150 });

/** Expects that `offenders` finds nothing in any sample. */
function expectNone(offenders: (sample: (typeof samples)[number]) => unknown[]) {
  for (const sample of samples) expect(offenders(sample), String(sample)).toEqual([]);
}

const pairs = (left, right, isWrong) =>
  left.flatMap((a) => right.filter((b) => isWrong(a, b)).map((b) => `${a.id} and ${b.id}`));

test("every Unit has a place, and nothing else has", () => {
  for (const { units, order } of samples) {
    expect([...order.keys()].sort()).toEqual(units.map(({ id }) => id).sort());
  }
});

test("no Unit waits for itself", () => {
  expectNone(({ units, waits }) => units.filter((unit) => waits(unit, unit)));
});

test("nothing that the API needs waits for a Unit that needs the API", () => {
  expectNone(({ spec, earlier }) =>
    foundationUnits(spec).filter((id) =>
      [...earlier(id)].some((other) => /\/(roster|pod-network)$/.test(other)),
    ),
  );
});

test("two control-plane hosts never restart something healthy at once", () => {
  expectNone(({ healthy, overlap }) => {
    const units = healthy(
      "control-plane",
      "etcd",
      "kube-apiserver",
      ...workerUnits,
      ...controllers,
    );
    return pairs(units, units, (a, b) => a.host !== b.host && overlap(a, b));
  });
});

test.each([
  [["etcd"], ["kube-apiserver"]],
  [["etcd", "kube-apiserver"], controllers],
])("healthy %j roll before healthy %j", (first, later) => {
  expectNone(({ healthy, waits }) =>
    pairs(healthy("control-plane", ...later), healthy("control-plane", ...first), (a, b) => {
      return !waits(a, b);
    }),
  );
});

test("whatever is down starts before a healthy etcd member or API server stops", () => {
  expectNone(({ spec, units, healthy, waits }) => {
    const foundation = new Set(foundationUnits(spec));
    const down = units.filter(({ id, up }) => !up && foundation.has(id));
    return pairs(healthy("control-plane", "etcd", "kube-apiserver"), down, (a, b) => !waits(a, b));
  });
});

test("a Unit that is down never waits for a healthy etcd member or API server", () => {
  expectNone(({ units, healthy, waits }) => {
    // The backup timer is no part of the cluster's work, and must not hold up a cure.
    const down = units.filter(({ up, name }) => !up && name !== "backup");
    return pairs(down, healthy("control-plane", "etcd", "kube-apiserver"), waits);
  });
});

test("etcd members that are down start together, since none has quorum alone", () => {
  expectNone(({ units, waits }) => {
    const members = units.filter(({ name, up }) => name === "etcd" && !up);
    return pairs(members, members, waits);
  });
});

test.each([
  ["runtime", "kubelet"],
  ["kubelet", "balancer"],
  ["kubelet", "etcd"],
  ["etcd", "kube-apiserver"],
  ["kube-apiserver", "kube-scheduler"],
])("when both are down, a host's %s starts before its %s", (first, later) => {
  expectNone(({ units, waits }) => {
    const down = (name) => units.filter((unit) => unit.name === name && !unit.up);
    return pairs(down(later), down(first), (a, b) => a.host === b.host && !waits(a, b));
  });
});

// A worker whose Unit was down has had the change already, so it counts as the one that went first.
test.each([...workerUnits, "pod-network"])("one worker's %s goes first, alone", (name) => {
  expectNone(({ units, healthy, waits }) => {
    const all = units.filter((unit) => unit.role === "worker" && unit.name === name);
    const first = healthy("worker", name).filter((a) => !all.some((b) => waits(a, b)));
    return first.slice(1);
  });
});

test("at most a tenth of the workers restart a healthy kubelet at once", () => {
  expectNone(({ units, healthy, overlap }) => {
    const workers = units.filter(({ role, name }) => role === "worker" && name === "kubelet");
    const kubelets = healthy("worker", "kubelet");
    const limit = Math.max(1, workers.length / 10);
    return kubelets.filter((a) => 1 + kubelets.filter((b) => overlap(a, b)).length > limit);
  });
});

test("a healthy cluster's workers roll after its control plane, in waves", () => {
  const { healthy, waits } = plan(nodeMap(3, 30), () => true);
  const kubelets = healthy("worker", "kubelet");
  const controlPlane = healthy("control-plane", "kube-apiserver", "kubelet");
  expect(pairs(kubelets, controlPlane, (a, b) => !waits(a, b))).toEqual([]);
  const waves = Map.groupBy(kubelets, (a) => kubelets.filter((b) => waits(a, b)).length);
  const sizes = [...waves].sort(([a], [b]) => a - b).map(([, wave]) => wave.length);
  expect(sizes).toEqual([1, ...Array(9).fill(3), 2]);
});

test("unless the MTU changes, the pod network goes to a new node, to one more, and to all the rest", () => {
  const { units, earlier } = plan(nodeMap(3, 30), (id) => !id.startsWith("worker-30/"), false);
  const networks = units.filter(({ name }) => name === "pod-network").map(({ id }) => id);
  const turns = Map.groupBy(networks, (id) => networks.filter((b) => earlier(id).has(b)).length);
  expect(turns.get(0)).toEqual(["worker-30/pod-network"]);
  expect(turns.get(1)).toEqual(["cp-1/pod-network"]);
  expect(turns.get(2)).toHaveLength(31);
});

test("a worker with the next number changes what no other worker's Units wait for", () => {
  const [before, after] = [25, 26].map((count) => plan(nodeMap(1, count), () => true, false).order);
  const ofWorkers = [...before].filter(([id]) => id.startsWith("worker-"));
  expect(ofWorkers.map(([id]) => [id, after.get(id)])).toEqual(ofWorkers);
});

test("a new cluster prepares all of its hosts at once", () => {
  const { units, earlier } = plan(nodeMap(3, 5), () => false);
  const runtimes = units.filter(({ name }) => name === "runtime");
  expect(runtimes.map(({ id }) => earlier(id).size)).toEqual(Array(8).fill(0));
});

test("a pod that is down gets its host's runtime and kubelet first, as they may hold the fix", () => {
  const { earlier } = plan(nodeMap(3, 1), (id) => id !== "cp-2/etcd");
  expect(earlier("cp-2/etcd")).toEqual(new Set(["cp-2/runtime", "cp-2/kubelet"]));
});

test("with network.cni none, no node has a pod network to wait for", () => {
  const spec = specOf({});
  const order = orderUnits({
    ...calm(spec),
    spec: { ...spec, network: { ...spec.network, cni: "none" } },
  });
  expect([...order.keys()].filter((id) => id.endsWith("/pod-network"))).toEqual([]);
  expect(order.has("cp-1/roster")).toBe(true);
});
