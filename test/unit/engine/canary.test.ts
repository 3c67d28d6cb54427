import { describe, expect, test } from "vitest";
import { orderUnits } from "../../../components/engine/rollout/order.ts";
import { digestOf } from "../../../components/engine/unit/credentials.ts";
import { renderUnit } from "../../../components/engine/unit/file-set.ts";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { renderBalancer } from "../../../components/node-services/node/render-balancer.ts";
import { renderPodNetwork } from "../../../components/node-services/pod-network/render.ts";
import { inputsOf, renderRuntime } from "../../fixtures/engine.ts";
import { ailing, away, surveyOf, unchecked } from "../../fixtures/facts.ts";
import { predecessorsIn } from "../../fixtures/order.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

const digestsOf = (spec, node) =>
  [
    renderRuntime(spec, node),
    renderKubelet(spec, node),
    renderBalancer(spec),
    renderPodNetwork(spec, "nodes"),
  ].map((unit) => [unit.name, digestOf(renderUnit(unit))]);

const stack = (settings = {}, byWorker = {}) => {
  const nodes = nodeMap(3, 7);
  for (const [n, own] of Object.entries(byWorker)) Object.assign(nodes[`worker-${n}`], own);
  return specOf({ nodes, rollout: { maxUnavailable: 3 }, ...settings });
};
const holding = (spec) => (host, node) => {
  const applied = digestsOf(spec, nodeOf(spec, node.name)).map(([name, digest]) => [
    name,
    { ...host.units.get(name), digest },
  ]);
  return { ...host, units: new Map([...host.units, ...applied]) };
};

function run(built, spec, changes = {}, renewed: string[] = []) {
  const facts = surveyOf(built, spec, { "*": holding(built) }, changes);
  const deliveries = spec.nodes.flatMap((node) =>
    digestsOf(spec, node).map(([name, digest]) => {
      const id = `${node.name}/${name}`;
      return [id, { digest, hasNewCredentials: renewed.includes(id) }];
    }),
  );
  const order = orderUnits(inputsOf(spec, facts, new Map(deliveries)));
  const earlier = predecessorsIn(order);
  /** The nodes of each turn, as in "c1 c2 1 2,3". */
  const turns = (unit: string, prefix = "worker-") => {
    const ids = [...order.keys()].filter((id) => id.startsWith(prefix) && id.endsWith(`/${unit}`));
    return [...Map.groupBy(ids, (id) => ids.filter((other) => earlier(id).has(other)).length)]
      .sort(([a], [b]) => a - b)
      .map(([, turn]) => turn.map((id) => id.replace(/worker-|p-|\/.*/g, "")).join())
      .join(" ");
  };
  return { order, earlier, turns };
}

const pods = (maxPods: number) => ({ kubelet: { config: { maxPods } } });
const upgrade = { kubernetesVersion: "1.35.0" };
const pin = { kubernetesVersion: "1.34.3" };

describe("the first worker that a change touches goes alone", () => {
  test.each([
    ["for an edit to all", stack(pods(50)), "1 2,3,4 5,6,7"],
    ["past pinned workers", stack(upgrade, { 1: pin, 2: pin }), "1 3 2,4 5,6,7"],
    ["for an edit to some", stack({}, { 6: pods(50), 7: pods(50) }), "1 2,3,4 6 5,7"],
    [
      "for each of two edits",
      stack({}, { 1: pods(50), 2: pods(50), 3: pods(60), 4: pods(60) }),
      "1 3 2,4 5,6,7",
    ],
  ])("%s", (_, spec, expected) => {
    expect(run(stack(), spec).turns("kubelet")).toBe(expected);
  });

  test("for a runtime that only some have", () => {
    const runtimes = { runsc: { type: "io.containerd.runsc.v1", nodes: ["worker-3", "worker-4"] } };
    expect(run(stack(), stack({ containerd: { runtimes } })).turns("runtime")).toBe(
      "1 3 2,4 5,6,7",
    );
  });

  test("for new credentials", () => {
    const renewed = ["worker-5/kubelet", "worker-6/kubelet"];
    expect(run(stack(), stack(), {}, renewed).turns("kubelet")).toBe("1 2,3,4 5 6,7");
  });

  test("in the run after a failed one", () => {
    const spec = stack({ ...pods(50), network: { mtu: 1400 } });
    const { turns } = run(stack(), spec, { "worker-1": holding(spec) });
    expect([turns("kubelet"), turns("pod-network")]).toEqual(Array(2).fill("1 2 3,4 5,6,7"));
  });

  test.each([
    ["down", ailing("kubelet"), "1 2 3,4 5,6,7"],
    ["of unknown health", unchecked("kubelet"), "1 2 3,4 5,6,7"],
    ["set aside", away, "2 3,4,5 6,7,1"],
  ])("and is no worker that is %s", (_, state, expected) => {
    expect(run(stack(), stack(pods(50)), { "worker-1": state }).turns("kubelet")).toBe(expected);
  });

  test("and an edit to all leaves every dependency as in an unchanged stack", () => {
    expect(run(stack(), stack(pods(50))).order).toEqual(run(stack(), stack()).order);
  });
});

describe("scripts", () => {
  const older = (host) => ({ ...host, release: undefined });

  test("of a new release roll, before anything that is healthy restarts", () => {
    const { turns, earlier } = run(stack(), stack(), { "*": older });
    expect(turns("scripts", "")).toBe("c1 c2 c3 1 2,3,4 5,6,7");
    expect(earlier("cp-1/runtime")).toContain("worker-7/scripts");
  });

  test("roll on from the first host that lacks the release, and not on blank hosts", () => {
    const blank = (host) => ({ ...older(host), units: new Map() });
    const changes = { "worker-4": older, "worker-5": older, "worker-6": older, "worker-7": blank };
    expect(run(stack(), stack(), changes).turns("scripts", "")).toBe("4 5,6");
  });

  test("of the same release wait for no other host's", () => {
    expect(run(stack(), stack(upgrade)).turns("scripts", "")).toBe("");
  });

  test("roll before a restore stops anything", () => {
    const restore = { requestedAt: "today", file: "snapshot.db" };
    const { earlier } = run(stack(), stack({ restore }), { "*": older });
    expect(earlier("cp-1/restore-stop")).toContain("worker-7/scripts");
  });
});

describe("a Unit of unknown health", () => {
  test.each(["runtime", "etcd", "kube-apiserver", "kube-scheduler", "kubelet"])(
    "keeps a turn of its own, before the healthy ones: %s",
    (unit) => {
      const changes = { "cp-2": unchecked(unit), "cp-3": unchecked(unit) };
      expect(run(stack(), stack(), changes).turns(unit, "cp-")).toBe("c2 c3 c1");
    },
  );

  test("on workers rolls in waves too", () => {
    const silent = unchecked("kubelet", "pod-network");
    const { turns } = run(stack(), stack(), { "worker-6": silent, "worker-7": silent });
    expect(turns("kubelet")).toBe("6 7,1,2 3,4,5");
    expect(turns("pod-network")).toBe("6 7 1,2,3,4,5");
  });

  test("goes before what is down above it", () => {
    const ill = (host, node) => ailing("kube-apiserver")(unchecked("etcd")(host, node), node);
    const { earlier } = run(stack(), stack(), { "cp-2": ill });
    expect(earlier("cp-2/kube-apiserver")).toContain("cp-2/etcd");
  });
});
