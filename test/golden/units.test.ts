// A change to a file in this folder restarts something in every user's cluster at their next
// `pulumi up`, unless that file's header says "none" or "reload". Accept one (`vitest --update`)
// only if it is worth that, and say so in the release notes.
import { expect, onTestFinished, test, vi } from "vitest";
import { changedLines, filesIn } from "../fixtures/bundles.ts";
import { unitNames } from "../fixtures/facts.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import * as providers from "../fixtures/mock-providers.ts";
import { editNode, nodeMap, specOf } from "../fixtures/specs.ts";

const base = await declareCluster(specOf());
const shown = [
  ...unitNames["control-plane"].map((name) => `cp-1/${name}`),
  ...unitNames.worker.map((name) => `worker-1/${name}`),
].sort();

test.each(shown)("%s", async (id) => {
  await expect(base.bundles[id]).toMatchFileSnapshot(`${id}.txt`);
});

test.each(["cp-1", "worker-1"])("where the credentials of %s go", async (node) => {
  const { inputs } = base.commands.find(({ id }) => id === `${node}/credentials`);
  // Each Unit has a folder, named by a fingerprint that differs in every cluster.
  const units = base.units.filter(({ id }) => id.startsWith(`${node}/`));
  const lines = filesIn(inputs.stdin).map(({ path, mode, effect }) => {
    const [, fingerprint, destination] = /\/credentials\/(\w+)(.*)/.exec(path);
    const reader = units.find(({ inputs }) => inputs.create.includes(fingerprint));
    return `${reader.id}: ${destination} ${mode} ${effect}\n`;
  });
  await expect(lines.sort().join("")).toMatchFileSnapshot(`${node}/credentials.txt`);
});

test("what differs on Kubernetes 1.32", async () => {
  const { bundles } = await declareCluster(specOf({ kubernetesVersion: "1.32.9" }));
  const sections = shown.flatMap((id) => {
    const lines = changedLines(base.bundles[id], bundles[id]);
    return lines.length > 0 ? [`${id}\n${lines.join("\n")}\n`] : [];
  });
  await expect(sections.join("\n")).toMatchFileSnapshot("kubernetes-1.32.txt");
});

/** What an edit does to the Units that were there before it, on whichever node. */
async function effectsOf(edit: object, before = base) {
  const after = await declareCluster(specOf(edit));
  const effects = before.units.flatMap(({ id, inputs }) => {
    const now = after.units.find((unit) => unit.id === id).inputs;
    const old = new Map(filesIn(inputs.stdin).map(({ path, content }) => [path, content]));
    const files = filesIn(now.stdin).filter(({ path, content }) => old.get(path) !== content);
    const changes = files.filter(({ effect }) => effect !== "none").map(({ effect }) => effect);
    // `create` holds the fingerprint of the Unit's credentials.
    if (now.create !== inputs.create) changes.push("restart");
    return changes.map((effect) => `${effect} ${id.split("/")[1]}`);
  });
  return { ...after, effects: [...new Set(effects)].sort() };
}

// The roster has no process: its "restart" patches the Node objects.
test("adding a worker restarts no process", async () => {
  const { effects } = await effectsOf({ nodes: nodeMap(3, 2) });
  expect(effects).toEqual(["reload pod-network", "restart roster"]);
});

test("nor does the first worker, though it taints the control plane", async () => {
  const alone = await declareCluster(specOf({ nodes: nodeMap(3, 0) }));
  const { effects } = await effectsOf({}, alone);
  expect(effects).toEqual(["reload pod-network", "restart roster"]);
});

test("adding control-plane nodes restarts neither etcd nor a balancer", async () => {
  const { effects } = await effectsOf({ nodes: nodeMap(5, 1) });
  expect(effects).toEqual([
    "reload balancer",
    "reload pod-network",
    "restart kube-apiserver",
    "restart roster",
  ]);
});

test("changing labels and taints restarts no kubelet", async () => {
  const changes = { labels: { disk: "ssd" }, taints: ["gpu=true:NoSchedule"] };
  expect((await effectsOf(editNode("worker-1", changes))).effects).toEqual(["restart roster"]);
});

test("a new name for the API restarts only the API servers", async () => {
  const { effects } = await effectsOf({ api: { extraSans: ["api.example.com"] } });
  expect(effects).toEqual(["restart kube-apiserver"]);
});

test("reordering or repeating the API's names changes no command", async () => {
  const inputsWith = async (extraSans: string[]) => {
    const { commands } = await declareCluster(specOf({ api: { extraSans } }));
    return commands.map(({ id, inputs: { create, stdin } }) => ({ id, create, stdin }));
  };
  expect(await inputsWith(["192.0.2.50", "api.example.test", "192.0.2.50"])).toEqual(
    await inputsWith(["api.example.test", "192.0.2.50"]),
  );
});

test("a pin changes only its worker's kubelet, which is downloaded in that version", async () => {
  const { bundles } = await declareCluster(
    specOf(editNode("worker-1", { kubernetesVersion: "1.33.5" })),
  );
  expect(Object.keys(bundles).filter((id) => bundles[id] !== base.bundles[id])).toEqual([
    "worker-1/kubelet",
  ]);
  expect(bundles["worker-1/kubelet"]).toMatch(
    /https:\/\/dl\.k8s\.io\/\S*v1\.33\.5\/\S+\/kubelet\b/,
  );
  expect(bundles["worker-1/kubelet"]).not.toContain("1.34.3");
});

test("a new audit policy restarts only the API servers", async () => {
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "None" }] };
  expect((await effectsOf({ audit: { policy } })).effects).toEqual(["restart kube-apiserver"]);
});

test("a new certificate for the scheduler restarts only the scheduler", async () => {
  const { outputsOf } = providers;
  const renewal = vi
    .spyOn(providers, "outputsOf")
    .mockImplementation((type, name, inputs) =>
      outputsOf(
        type,
        name,
        type.endsWith(":LocallySignedCert") && name.endsWith("scheduler")
          ? { ...inputs, renewed: true }
          : inputs,
      ),
    );
  onTestFinished(() => renewal.mockRestore());
  expect((await effectsOf({})).effects).toEqual(["restart kube-scheduler"]);
});

test("one changed API server flag changes one line on each control-plane node", async () => {
  const { bundles, effects } = await effectsOf({
    apiServer: { extraArgs: { "audit-log-maxage": 7 } },
  });
  const lines = Object.keys(bundles).flatMap((id) =>
    changedLines(base.bundles[id], bundles[id]).map((line) => `${id} ${line.replace(/ +- /, " ")}`),
  );
  expect(effects).toEqual(["restart kube-apiserver"]);
  expect(lines).toEqual(
    ["cp-1", "cp-2", "cp-3"].flatMap((node) => [
      `${node}/kube-apiserver - --audit-log-maxage=30`,
      `${node}/kube-apiserver + --audit-log-maxage=7`,
    ]),
  );
});
