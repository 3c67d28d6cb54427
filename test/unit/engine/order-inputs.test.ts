import { describe, expect, test } from "vitest";
import { orderUnits } from "../../../components/engine/rollout/order.ts";
import { inputsOf } from "../../fixtures/engine.ts";
import { ailing, away, running, surveyOf, reportingSettingsOnly } from "../../fixtures/facts.ts";
import { predecessorsIn } from "../../fixtures/order.ts";
import { editNode, nodeMap, specOf } from "../../fixtures/specs.ts";

/** What each Unit waits for in `edit` of a cluster that was built from `built`. */
function orderOf(built: object, edit: object, ...changes) {
  const spec = specOf({ ...built, ...edit });
  const earlier = predecessorsIn(
    orderUnits(inputsOf(spec, surveyOf(specOf(built), spec, ...changes))),
  );
  return (id: string) => [...earlier(id)];
}
const everyone = ["cp-1", "cp-2", "cp-3", "worker-1"];
const lastServer = "cp-3/kube-apiserver";
const upgrade = { kubernetesVersion: "1.35.0" };

describe("every balancer", () => {
  test("learns of new API servers after they start, and before the old ones restart", () => {
    const before = orderOf({}, { nodes: nodeMap(5, 1) });
    for (const node of everyone) {
      expect(before(`${node}/balancer`)).toContain("cp-5/kube-apiserver");
      expect(before("cp-1/kube-apiserver")).toContain(`${node}/balancer`);
    }
  });

  test("forgets API servers only after those that stay have restarted", () => {
    const before = orderOf({ nodes: nodeMap(5, 1) }, { nodes: nodeMap(3, 1) });
    for (const node of everyone) expect(before(`${node}/balancer`)).toContain(lastServer);
  });
});

describe.each([
  ["every version reported", {}],
  ["only settings reported", { "*": reportingSettingsOnly }],
])("with %s", (_, reports) => {
  test.each(["cp-1/kube-controller-manager", "cp-1/kube-scheduler", "worker-1/kubelet"])(
    "%s starts first if it is down, unless it would be newer than an API server",
    (id) => {
      const [node, unit] = id.split("/");
      const down = { [node]: ailing(unit) };
      expect(orderOf({}, { kubernetesVersion: "1.34.4" }, reports, down)(lastServer)).toContain(id);
      expect(orderOf({}, upgrade, reports, down)(id)).toContain(lastServer);
    },
  );
});

test("a new worker joins after an upgrade's API servers, unless it is pinned", () => {
  const nodes = nodeMap(3, 2);
  expect(orderOf({}, { ...upgrade, nodes })("worker-2/kubelet")).toContain(lastServer);
  const pin = editNode("worker-2", { kubernetesVersion: "1.34.3" }, nodes);
  expect(orderOf({}, { ...upgrade, ...pin })(lastServer)).toContain("worker-2/kubelet");
});

test("a new worker joins after a revert of an API server that it would be four behind", () => {
  const edit = editNode("worker-2", { kubernetesVersion: "1.32.9" }, nodeMap(3, 2));
  const before = orderOf(upgrade, edit, { "cp-1": running({ "kube-apiserver": "1.36.0" }) });
  expect(before("worker-2/kubelet")).toContain("cp-1/kube-apiserver");
});

test.each([
  ["runtime", { containerd: "2.2.0" }],
  ["kubelet", { kubernetes: "1.33.5", kubelet: "1.33.5" }],
])(
  "a %s that must drain its node waits for the API server above it to be repaired",
  (unit, versions) => {
    const down = { "cp-1": ailing("kube-apiserver") };
    expect(orderOf({}, {}, down)("cp-1/kube-apiserver")).toContain(`cp-1/${unit}`);
    expect(orderOf({}, {}, down, { "cp-1": running(versions) })(`cp-1/${unit}`)).toContain(
      "cp-1/kube-apiserver",
    );
  },
);

test("the worker that goes first is one that was reached", () => {
  const before = orderOf({ nodes: nodeMap(3, 3) }, {}, { "worker-1": away });
  expect(before("worker-2/kubelet")).not.toContain("worker-1/kubelet");
  expect(before("worker-3/kubelet")).toContain("worker-2/kubelet");
});

test("nodes reboot in turn after all other changes; a new one notes the request first", () => {
  const before = orderOf({}, { maintenance: { rebootedAt: "today" }, nodes: nodeMap(3, 2) });
  const steps = everyone.flatMap((node) => [`${node}/reboot`, `${node}/resume`]);
  ["worker-1/balancer", ...steps].reduce((first, next) => {
    expect(before(next)).toContain(first);
    return next;
  });
  expect(before("worker-2/kubelet")).toContain("worker-2/resume");
});

describe("the pod network", () => {
  const built = { nodes: nodeMap(1, 3) };
  const hasWaves = (edit, ...changes) =>
    orderOf(built, edit, ...changes)("worker-2/pod-network").includes("worker-1/pod-network");

  test("rolls in waves for a new MTU, and not for a new node", () => {
    expect(hasWaves({ network: { mtu: 1400 } })).toBe(true);
    expect(hasWaves({ nodes: nodeMap(1, 4) })).toBe(false);
  });

  test("rolls in waves when a set MTU is taken away", () => {
    const set = { "*": (host) => ({ ...host, podMtu: 1400 }) };
    expect(hasWaves({}, set)).toBe(true);
    expect(hasWaves({ network: { mtu: 1400 } }, set)).toBe(false);
  });
});
