// The summary reads names, files and messages that the program writes. These hold the two together.
import { expect, test } from "vitest";
import { restartList } from "../../cli/summary/restart-list.ts";
import { ailing, away, drifted, surveyOf, unitFacts } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { declareCluster, visiting } from "../fixtures/mock-cluster.ts";
import { summaryBetween } from "../fixtures/previews.ts";
import { nodeMap, specOf, without } from "../fixtures/specs.ts";

const settings = {
  kubernetesVersion: "1.33.4",
  nodes: nodeMap(3, 4),
  rollout: { maxUnavailable: 2 },
};
const built = specOf(settings);
const pinned = { "worker-2": hostKeyFrom("worker-2") };
const first = await declareCluster(built);

async function previewOf(edit, hosts = {}) {
  const spec = specOf({ ...settings, ...edit });
  return summaryBetween(
    first,
    await declareCluster(spec, { visit: visiting(surveyOf(built, spec, hosts)), pinned }),
  );
}

test("a new cluster starts, and restarts nothing", () => {
  const summary = summaryBetween({ resources: [] }, first);
  expect(summary).toMatchObject({
    events: [{ kind: "create" }],
    restarts: [],
    drains: [],
    drift: [],
    others: [],
  });
  expect(summary.certificates.filter(({ isAuthority }) => isAuthority)).toHaveLength(3);
  expect(JSON.stringify(summary)).not.toMatch(/PRIVATE KEY|keelson\/bin\/host\/unit\.sh"/);
});

test("a minor upgrade rolls in the plan's order, and drains each node for its kubelet", async () => {
  const summary = await previewOf({ kubernetesVersion: "1.34.3" });
  expect(restartList(summary.restarts).map((line) => line.replace(/[`*]/g, ""))).toEqual([
    "1. kube-apiserver on cp-1 → cp-2 → cp-3",
    "2. kube-controller-manager and kube-scheduler on cp-1 → cp-2 → cp-3",
    "3. drain, kubelet on cp-1 → cp-2 → cp-3 → worker-1 → (worker-2, worker-3) → worker-4",
  ]);
  expect(summary.drains).toEqual(built.nodes.map(({ name }) => name));
  expect(summary.objects).toMatchObject([{ name: "kube-system/kube-proxy", restartsPods: true }]);
  const manifests = summary.files.filter(({ path }) => path.endsWith("/kube-apiserver.yaml"));
  expect(manifests).toMatchObject([{ nodes: ["cp-1", "cp-2", "cp-3"] }]);
});

test("drift, faults, an absent worker, one that leaves and a reboot are each told apart", async () => {
  const drift = ["etcd.yaml was edited on the host"];
  const summary = await previewOf(
    { nodes: without(settings.nodes, "worker-4"), maintenance: { rebootedAt: "friday" } },
    {
      "cp-2": (host) => ({
        ...host,
        units: new Map([
          ...host.units,
          ["etcd", unitFacts({ drift: drift.map((text) => drifted(text)) })],
        ]),
      }),
      "worker-1": ailing("kubelet"),
      "worker-2": away,
    },
  );
  expect([...summary.refusals, ...summary.errors]).toEqual([]);
  expect(summary.restarts.map(({ units, nodes }) => `${units} ${nodes}`)).toEqual([
    "etcd cp-2",
    ...["cp-1", "cp-2", "cp-3", "worker-1", "worker-3"].map((node) => `reboot ${node}`),
  ]);
  expect(summary.units.start).toEqual([{ unit: "kubelet", nodes: ["worker-1"] }]);
  expect(summary.drift.map(({ reason }) => reason).sort()).toEqual([
    ...drift,
    "kubelet is not healthy",
  ]);
  expect(summary.deferred).toEqual([{ node: "worker-2", reason: "it is unreachable." }]);
  expect(summary.events).toEqual([{ kind: "leave", nodes: ["worker-4"] }]);
  expect(summary.drains).toContain("worker-4");
});

test("a refusal is given line by line", async () => {
  expect(await previewOf({ network: { clusterDomain: "other" } })).toMatchObject({
    outcome: "refused",
    refusals: [expect.stringContaining("network.clusterDomain: cannot change")],
    files: [],
  });
});

test("hosts that a preview cannot reach are named as not checked", async () => {
  const run = await declareCluster(specOf({ nodes: nodeMap(1, 1) }), {
    visit: visiting(new Map()),
    preview: true,
  });
  const { unchecked, warnings } = summaryBetween(run, run);
  expect([unchecked.map(({ node }) => node), warnings]).toEqual([["cp-1", "worker-1"], []]);
});
