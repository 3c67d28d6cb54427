import { expect, test } from "vitest";
import { unknownValue } from "../../../../cli/summary/preview.ts";
import { restartList } from "../../../../cli/summary/restart-list.ts";
import { orderUnits } from "../../../../components/engine/rollout/order.ts";
import { repairReason } from "../../../../components/engine/unit/repair.ts";
import { inputsOf } from "../../../fixtures/engine.ts";
import { drifted, unitFacts } from "../../../fixtures/facts.ts";
import { predecessorsIn } from "../../../fixtures/order.ts";
import {
  commandStep,
  editStep,
  stepOf,
  summaryOf,
  unitInputs,
} from "../../../fixtures/previews.ts";
import { nodeMap, specOf } from "../../../fixtures/specs.ts";

const nodes = (controlPlanes, workers) => ({
  config: { "keelson:nodes": JSON.stringify(nodeMap(controlPlanes, workers)) },
});
const version = (VERSION) => ({ settings: { VERSION } });

function effectOf(unit, before, after, more = nodes(1, 1), inputs = {}) {
  const step = commandStep(`cp-1/${unit}`, unitInputs(unit, before), {
    ...unitInputs(unit, after),
    ...inputs,
  });
  const { restarts, drains, units } = summaryOf([step], more);
  if (restarts.length > 0) return drains.length > 0 ? "drain" : "restart";
  return Object.keys(units).find((action) => units[action].length > 0);
}

test.each([
  ["etcd", {}, {}, "rerun"],
  ["etcd", {}, { content: "b" }, "restart"],
  ["etcd", {}, { key: "beef" }, "restart"],
  ["etcd", {}, { settings: { OTHER_ENDPOINTS: "b" } }, "apply"],
  ["etcd", { effect: "reload" }, { effect: "reload", content: "b" }, "apply"],
  ["balancer", { effect: "reload" }, { effect: "reload", content: "b" }, "reload"],
  ["runtime", { effect: "none" }, { effect: "none", content: "b" }, "apply"],
  ["scripts", {}, { content: "b" }, "apply"],
  ["roster", {}, { content: "b" }, "apply"],
  ["kubelet", version("1.34.2"), version("1.34.3"), "restart"],
  ["kubelet", version("1.33.4"), version("1.34.3"), "drain"],
  ["runtime", version("2.2.0"), version("2.3.7"), "drain"],
  ["etcd", version("3.6.14"), { ...version("3.7.1"), content: "b" }, "restart"],
])("%s from %j to %j: %s", (unit, before, after, effect) => {
  expect(effectOf(unit, before, after)).toBe(effect);
});

test.each([
  ["kubelet", { unhealthyReason: "is not healthy" }, "start"],
  ["kubelet", { unknown: "did not answer" }, "restart"],
  ["kubelet", { drift: [drifted("kubelet was edited on the host", "restart")] }, "restart"],
  ["kubelet", { drift: [drifted("the node was left cordoned", "none")] }, "apply"],
  ["runtime", { drift: [drifted("runc was deleted from the host", "none")] }, "apply"],
  [
    "etcd",
    { drift: [drifted("etcd.yaml was deleted from the host")], unhealthyReason: "is not healthy" },
    "start",
  ],
  ["etcd", { drift: [drifted("ca.crt was edited on the host", "restart")] }, "restart"],
  ["etcd", { digest: "later", history: ["current", "later"] }, "restart"],
  ["balancer", { drift: [drifted("haproxy.cfg was edited on the host", "reload")] }, "reload"],
])("%s, which the survey finds as %j: %s, whatever the wording", (unit, found, effect) => {
  const facts = { units: new Map([[unit, unitFacts(found)]]) };
  const reason = repairReason(facts, unit, { digest: "current" });
  expect(effectOf(unit, {}, { reason })).toBe(effect);
  expect(effectOf(unit, {}, { reason: { ...reason, text: "in other words" } })).toBe(effect);
});

test("a new SSH user restarts nothing, and a certificate that is yet to be signed does", () => {
  const withCreate = (create) => effectOf("etcd", {}, {}, {}, { create });
  expect(withCreate(`sudo -n ${unitInputs("etcd").create}`)).toBe("rerun");
  expect(withCreate(unknownValue)).toBe("restart");
});

test("files that are not known count as a restart, and as not checked", () => {
  const step = commandStep("cp-1/etcd", unitInputs("etcd"), {
    ...unitInputs("etcd"),
    stdin: unknownValue,
  });
  expect(summaryOf([step])).toMatchObject({
    restarts: [{ nodes: ["cp-1"] }],
    unknown: ["cp-1/etcd"],
    files: [],
  });
});

test.each([nodes(1, 0), { config: { "keelson:nodes": "[secret]" } }])(
  "the only node is not drained",
  (more) => {
    expect(effectOf("kubelet", version("1.33.4"), version("1.34.3"), more)).toBe("restart");
  },
);

test.each([1, 2, 3, 5, 7])(
  "with one Unit in %i changed, the stages are exactly the plan's order",
  (every) => {
    const spec = specOf({ nodes: nodeMap(3, 6), rollout: { maxUnavailable: 3 } });
    const order = orderUnits(inputsOf(spec, new Map()));
    const earlier = predecessorsIn(order);
    const ids = [...order.keys()]
      .filter((id) => /\/(runtime|etcd|kube-.*|kubelet|balancer)$/.test(id))
      .filter((_, index) => index % every === 0);
    const { restarts } = summaryOf(ids.map((id) => editStep(id, "a", "b", order.get(id))));
    const stages = restarts.map(({ nodes, units }) =>
      nodes.flatMap((node) => units.map((unit) => `${node}/${unit}`)),
    );
    expect(stages.flat().sort()).toEqual(ids.toSorted());
    for (const [index, stage] of stages.entries()) {
      for (const id of stage) {
        expect(ids.filter((other) => earlier(id).has(other)).sort()).toEqual(
          stages.slice(0, index).flat().sort(),
        );
      }
    }
  },
);

test("two Units in turn on each wave take one line", () => {
  const stages = [["w-1"], ["w-2", "w-3"]].flatMap((nodes) =>
    ["runtime", "kubelet"].map((unit) => ({ units: [unit], nodes })),
  );
  expect(restartList(stages)).toEqual(["1. `runtime`, then `kubelet` on `w-1` → (`w-2`, `w-3`)"]);
});

test("two clusters of one program keep their nodes apart", () => {
  const inputs = [unitInputs("etcd"), unitInputs("etcd", { content: "b" })];
  const { restarts } = summaryOf(
    ["east", "west"].map((name) => commandStep("cp-1/etcd", ...inputs, [], name)),
  );
  expect(restarts.map(({ nodes }) => nodes)).toEqual([["east/cp-1"], ["west/cp-1"]]);
});

const asking = (request) => ({ create: `bash /bin/step.sh id/node ${request}` });
const armed = { delete: "teardown" };
const joining = commandStep("w/machine", undefined, armed);

test.each([
  [["lose"], [commandStep("w/machine", armed, {})]],
  [[], [commandStep("w/machine", {}, undefined)]],
  [[], [commandStep("w/machine", armed, armed)]],
  [["destroy"], [commandStep("w/machine", armed), stepOf("keelson:index:Hosts", "cluster", {})]],
  [["hibernate"], [commandStep("w/sleep", undefined, asking("all"))]],
  [["wake"], [commandStep("w/sleep", asking("all"))]],
  [["restore"], [commandStep("w/restore", asking("monday"), asking("friday"))]],
  [["restart-pods"], [commandStep("w/restart", undefined, asking("friday"))]],
  [["rotate"], [editStep("w/rotation", "none", "ca")]],
  [
    [],
    ["restore", "restart", "reboot"].map((unit) =>
      commandStep(`w/${unit}`, asking("a"), asking("a")),
    ),
  ],
  [
    ["join"],
    [
      joining,
      ...["restore", "reboot"].map((unit) => commandStep(`w/${unit}`, undefined, asking("a"))),
    ],
  ],
])("the events are %j, with no restart or drain (%#)", (kinds, steps) => {
  const { events, restarts, drains } = summaryOf(steps, nodes(1, 1));
  expect([events.map(({ kind }) => kind), restarts, drains]).toEqual([kinds, [], []]);
});

test("certificates are new, renewed or reissued, and a new window issues none", () => {
  const step = (name, before, after, more?) =>
    stepOf("tls:index/locallySignedCert:LocallySignedCert", `cluster/${name}`, before, after, more);
  const request = { certRequestPem: "a" };
  const { certificates } = summaryOf([
    step("a", undefined, request),
    step("b", request, request, { op: "replace" }),
    step("b", request, request, { op: "create-replacement" }),
    step("c", request, { certRequestPem: unknownValue }, { op: "replace" }),
    step("d", request, { ...request, earlyRenewalHours: 1 }),
  ]);
  expect(certificates.map(({ name, change }) => `${name} ${change}`)).toEqual([
    "a new",
    "b renewed",
    "c reissued",
  ]);
});

test("opening a firewall for a join is neither a restart nor drift", () => {
  const admitting = { ...asking("10.0.0.4"), triggers: ["the firewall lets cp-4 reach etcd"] };
  const step = commandStep("cp-1/firewall-admission", asking(""), admitting);
  expect(summaryOf([step])).toMatchObject({ restarts: [], drift: [] });
});

test("waiting for a firewall does not split a stage", () => {
  const steps = ["a", "b"].map((node) =>
    editStep(`${node}/kubelet`, "a", "b", [`${node}/firewall-admission`]),
  );
  expect(summaryOf(steps).restarts).toMatchObject([{ nodes: ["a", "b"] }]);
});

test("a new release's scripts are listed in their turns, and new settings alone are not", () => {
  const inputs = (installer) => ({ create: `bash /var/lib/keelson/installers/${installer} id` });
  const step = (node, after, follows = []) =>
    commandStep(`${node}/scripts`, inputs("old"), inputs(after), follows);
  const steps = [
    step("cp-1", "new"),
    step("worker-1", "new", ["cp-1/scripts"]),
    step("worker-2", "new", ["worker-1/scripts"]),
    step("worker-3", "new", ["worker-1/scripts"]),
    step("worker-4", "old"),
  ];
  // No command waits for itself.
  for (const { newState } of steps) newState.dependencies.shift();
  expect(restartList(summaryOf(steps).release)).toEqual([
    "1. `scripts` on `cp-1` → `worker-1` → (`worker-2`, `worker-3`)",
  ]);
});
