import { describe, expect } from "vitest";
import { budgetRefusal, cordonMark, pod, test } from "../../../fixtures/hosts/fake-api.ts";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const quiet = { status: 0, output: "" };
const web = pod("web", "ReplicaSet");

function run(host: FakeHost, command: string) {
  host.settle("app", { DRIVER: "host/own-drain.sh" });
  return host.drive("app", command);
}

describe("a drain", () => {
  test.for([
    { pods: "controlled_pods", evicted: ["db", "web"] },
    { pods: "all_pods", evicted: ["bare", "db", "web"] },
  ])("of $pods evicts $evicted", async ({ pods, evicted }, { host, api }) => {
    api.addPods(
      ...[web, pod("db", "StatefulSet"), pod("bare"), pod("agent", "DaemonSet")],
      ...[pod("done", "Job", {}, "Succeeded"), pod("failed", "Job", {}, "Failed")],
      pod("static", "Node", { annotations: { "kubernetes.io/config.mirror": "1" } }),
    );
    expect(await run(host, `drain node-1 ${pods}`)).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["cordon", ...evicted.map((name) => `evict ${name}`)]);
  });

  test("that is blocked names the pods, the budget and the way out", async ({ host, api }) => {
    api.addPods(web, pod("slow", "ReplicaSet", { deletionTimestamp: "2030-01-01T00:00:00Z" }));
    api.refuseEvictions();
    const { status, output } = await run(host, "drain node-1 all_pods");
    expect(status).toBe(1);
    expect(output).toContain(`Pod shop/web: ${budgetRefusal}\n`);
    expect(output).toContain("Pod shop/slow: It is still shutting down\n");
    expect(output).toMatch(/Could not drain node-1 within 90 seconds.*ignoreDisruptionBudgets/);
    expect(host.lines("calls")).toEqual(["cordon"]);
  });

  test.for([
    { isBlocked: true, call: "delete web" },
    { isBlocked: false, call: "evict web" },
  ])("that may ignore budgets ends in $call", async ({ isBlocked, call }, { host, api }) => {
    api.setRollout({ IGNORE_DISRUPTION_BUDGETS: "true" });
    api.addPods(web);
    if (isBlocked) api.refuseEvictions();
    expect((await run(host, "drain node-1 all_pods")).status).toBe(0);
    expect(host.lines("calls")).toEqual(["cordon", call]);
  });

  test("evicts nothing until a controller manager has noticed the cordon", async ({
    host,
    api,
  }) => {
    api.addPods(web);
    const taint = `.spec.taints = [{key: "node.kubernetes.io/unschedulable"}]`;
    const election = `sleep() { echo wait >>calls; jq '${taint}' api/node >next && mv next api/node; }`;
    expect(await run(host, `${election}; drain node-1 all_pods`)).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["cordon", "wait", "evict web", "wait"]);
  });

  test.for([
    { pods: "pods_before_kubelet_upgrade", namespace: "kube-system", ready: "False", status: 0 },
    { pods: "pods_before_kubelet_upgrade", namespace: "kube-system", ready: "True", status: 1 },
    { pods: "pods_before_kubelet_upgrade", namespace: "shop", ready: "False", status: 1 },
    { pods: "controlled_pods", namespace: "kube-system", ready: "False", status: 1 },
  ])(
    "of $pods gives $status beside a stopping DNS pod in $namespace with Ready=$ready",
    async ({ pods, namespace, ready, status }, { host, api }) => {
      const labels = { "k8s-app": "kube-dns" };
      const deletionTimestamp = "2030-01-01T00:00:00Z";
      const dns = pod("dns", "ReplicaSet", { namespace, labels, deletionTimestamp });
      dns.status.conditions = [{ type: "Ready", status: ready }];
      api.addPods(dns);
      expect((await run(host, `drain node-1 ${pods}`)).status).toBe(status);
    },
  );

  test("does not wait for the pods of a dead node", async ({ host, api }) => {
    api.setNode({ ready: "Unknown" });
    api.addPods(web);
    api.refuseEvictions();
    expect(await run(host, "drain node-1 all_pods")).toEqual(quiet);
  });

  test("keeps to the budgets on a node that is alive but not Ready", async ({ host, api }) => {
    api.setNode({ ready: "False" });
    api.addPods(web);
    api.refuseEvictions();
    expect((await run(host, "drain_own_node controlled_pods")).output).toContain(budgetRefusal);
  });

  test("ends although a new pod tolerates the cordon", async ({ host, api }) => {
    api.addPods(web);
    const successor = JSON.stringify(pod("NAME", "ReplicaSet"));
    host.write("successor", `${successor}\n`);
    const replace = 'sed "s/NAME/$2x/g" successor >"api/pods/$2x"';
    const evict = `evict() { rm "api/pods/$2"; ${replace}; }`;
    expect(await run(host, `${evict}; drain node-1 all_pods`)).toEqual(quiet);
  });
});

describe("a vacated node", () => {
  test("carries Keelson's cordon until it reopens", async ({ host, api }) => {
    expect(await run(host, "drain_own_node controlled_pods")).toEqual(quiet);
    expect([api.isCordoned, host.has("keelson/vacated")]).toEqual([true, true]);
    expect(api.node.metadata.annotations).toEqual({ [cordonMark]: "true" });

    expect(await run(host, "uncordon_if_drained")).toEqual(quiet);
    expect([api.isCordoned, host.has("keelson/vacated")]).toEqual([false, false]);
    expect(api.node.metadata.annotations).toEqual({});
  });

  test("keeps an operator's cordon", async ({ host, api }) => {
    api.setNode({ cordonedBy: "operator" });
    api.addPods(web);
    expect(await run(host, "drain_own_node controlled_pods; uncordon_if_drained")).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["evict web"]);
    expect(api.isCordoned).toBe(true);
  });

  test("is remembered while the API cannot lift the cordon", async ({ host, api }) => {
    api.setNode({ cordonedBy: "keelson" });
    host.write("keelson/vacated");
    host.fake("curl", "exit 7");
    expect((await run(host, "uncordon_if_drained")).status).toBe(1);
    expect(host.has("keelson/vacated")).toBe(true);
  });

  test.for([
    { version: "v1.33.5", ready: "True", status: 1 },
    { version: "v1.34.1", ready: "False", status: 1 },
    { version: "v1.34.1", ready: "True", bootID: "earlier", status: 1 },
    { version: "v1.34.1", ready: "True", status: 0 },
  ])(
    "with $version and Ready=$ready: is_ready_for_pods gives $status",
    async (node, { host, api }) => {
      api.setNode(node);
      host.write("keelson/vacated");
      expect((await run(host, "is_ready_for_pods")).status).toBe(node.status);
    },
  );
});

test("the only node is not drained", async ({ host, api }) => {
  api.setRollout({ IS_ONLY_NODE: "true" });
  api.addPods(web);
  expect(
    await run(host, "drain_own_node controlled_pods; is_ready_for_pods; uncordon_if_drained"),
  ).toEqual(quiet);
  expect(host.lines("calls")).toEqual([]);
});

test.for([
  { applied: "1.34.0", calls: [] },
  { applied: "1.33.5", calls: ["cordon"] },
])("a kubelet from $applied to 1.34.1 makes the calls $calls", async (row, { host, api }) => {
  api.setNode({ version: `v${row.applied}` });
  host.settle("kubelet", { DRIVER: "node/kubelet.sh", VERSION: row.applied });
  expect(await host.drive("kubelet", "VERSION=1.34.1; drain_if_needed")).toEqual(quiet);
  expect(host.lines("calls")).toEqual(row.calls);
});

test("a kubelet's upgrade has pinned the static pods by the end of its drain", async ({
  host,
  api,
}) => {
  api.setNode({ version: "v1.33.5" });
  host.settle("kubelet", { DRIVER: "node/kubelet.sh", VERSION: "1.33.5" });
  const pin = "pin_static_pods() { command sleep 0.5; echo pinned >pins; }";
  const outcome = await host.drive("kubelet", `${pin}; VERSION=1.34.1; drain_if_needed; cat pins`);
  expect(outcome).toEqual({ status: 0, output: "pinned\n" });
});

describe("a departed node that cannot be drained", () => {
  const roster = `ask() { [[ $1 != departed ]] || echo node-1; }
    admin() { [[ $1 == config ]] || echo "kubectl $*" >>calls; }`;

  test("fails a repair of the roster too", async ({ host, api }) => {
    api.addPods(web);
    api.refuseEvictions();
    host.settle("roster", { DRIVER: "node/roster.sh" });
    expect((await host.drive("roster", `${roster}; SET=roster/next; revive || true`)).status).toBe(
      1,
    );
  });

  test("stays in the cluster, and is reopened", async ({ host, api }) => {
    api.addPods(web);
    api.refuseEvictions();
    host.settle("roster", { DRIVER: "node/roster.sh" });
    const { status, output } = await host.drive("roster", `${roster}; remove_departed_nodes`);
    expect(status).toBe(1);
    expect(output).toContain("node-1 is still part of the cluster.");
    expect(host.has("keelson/units/roster/admin.key")).toBe(false);
    expect(host.lines("calls")).toEqual(["cordon", "uncordon"]);
  });
});

// In a trap, a bare `return` gives the status from before the trap.
test("a Unit that fails after its drain reopens the node", async ({ host, api }) => {
  api.setNode({ cordonedBy: "keelson" });
  host.write("keelson/vacated");
  host.write("keelson/bin/app.sh", 'source "$KEELSON/bin/host/own-drain.sh"; prepare() { false; }');
  host.write(`keelson/units/app/next/files${host.keelson}/settings/app.env`, "DRIVER=app.sh");
  expect(await host.run("host/converge.sh", ["app", "digest", ""])).toEqual({
    status: 1,
    output: "app on node-1 was left as it was: it could not be prepared.\n",
  });
  expect(api.isCordoned).toBe(false);
});
