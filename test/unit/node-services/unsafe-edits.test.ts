import { describe, expect } from "vitest";
import { renderUnit } from "../../../components/engine/unit/file-set.ts";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { kubeletUnit } from "../../../components/node-services/node/units.ts";
import type { NodeSpec, Spec } from "../../../components/spec/index.ts";
import { checkFeatures, parseFacts, renderRuntime } from "../../fixtures/engine.ts";
import { node as nodeFeature } from "../../../components/node-services/node/feature.ts";
import { ailing, surveyOf } from "../../fixtures/facts.ts";
import { test } from "../../fixtures/hosts/fake-host.ts";
import { commandStep, summaryOf, unitInputs } from "../../fixtures/previews.ts";
import { editNode, nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

const unitsOf = (spec: Spec, node: NodeSpec) => [
  renderRuntime(spec, node),
  renderKubelet(spec, node),
  ...(node.role === "worker" ? [] : [renderApiServer(spec, node, [])]),
];

function survey(built: Spec, spec: Spec, changes = {}) {
  const withFiles = (host, { name }) => {
    const files = built.nodes
      .filter((node) => node.name === name)
      .flatMap((node) => unitsOf(built, node).flatMap(({ files }) => files));
    return { ...host, appliedFiles: new Map(files.map(({ path, content }) => [path, content])) };
  };
  return surveyOf(built, spec, { "*": withFiles }, changes);
}

function refusals(before: object, after: object) {
  const spec = specOf(after);
  return checkFeatures(spec, survey(specOf(before), spec)).map(
    ({ path, message }) => `${path}: ${message}`,
  );
}

const containerd = (config: object) => ({ containerd: { config } });
const snapshotter = (name: string) =>
  containerd({ plugins: { "io.containerd.cri.v1.images": { snapshotter: name } } });
const api = (extraArgs: object) => ({ apiServer: { extraArgs } });

describe("a cluster that runs", () => {
  test.for([
    [
      containerd({ root: "/data" }),
      /^containerd.config.root: cannot change from \/var\/lib\/containerd to \/data on cp-1 and 3 more.*nodes.NAME.containerd.config/,
    ],
    [containerd({ state: "/run/other" }), /^containerd.config.state:/],
    [snapshotter("native"), /snapshotter: cannot change from overlayfs to native/],
    [
      containerd({ plugins: { "io.containerd.snapshotter.v1.overlayfs": { root_path: "/data" } } }),
      /root_path: cannot change from unset/,
    ],
    [editNode("worker-1", containerd({ root: "/data" })), /to \/data on worker-1:/],
    [
      { kubelet: { config: { cgroupRoot: "/pods" } } },
      /^kubelet.config.cgroupRoot: .*replace one node at a time/,
    ],
    [{ kubelet: { extraArgs: { "cgroup-root": "/pods" } } }, /^kubelet.extraArgs.cgroup-root:/],
    [api({ "etcd-prefix": "/other" }), /^apiServer.extraArgs.etcd-prefix: .*needs a new cluster/],
    [api({ "etcd-servers-overrides": "/pods#https://192.0.2.9:2379" }), /from unset to \/pods/],
  ] as const)("refuses %j and its removal, and keeps it if built so", ([edit, said]) => {
    expect(refusals({}, edit)).toEqual([expect.stringMatching(said)]);
    expect(refusals(edit, {})).toHaveLength(1);
    expect(refusals(edit, edit)).toEqual([]);
  });

  test.for([
    containerd({ root: "/var/lib/containerd/", debug: { level: "debug" } }),
    snapshotter("overlayfs"),
    api({ "etcd-prefix": "registry", "etcd-servers-overrides": "/events#https://192.0.2.9:2379" }),
  ])("takes %j", (edit) => {
    expect(refusals({}, edit)).toEqual([]);
  });

  test("gets to another folder by the steps of the refusal", () => {
    const moved = containerd({ root: "/data" });
    expect(refusals({}, editNode("worker-2", moved, nodeMap(3, 2)))).toEqual([]);
    const nodes = Object.keys(nodeMap(3, 1)).reduce(
      (all, name) => editNode(name, moved, all).nodes,
      nodeMap(3, 1),
    );
    expect(refusals({ nodes }, moved)).toEqual([]);
  });

  test("has a healthy kubelet with a new resource policy wait for its turn", () => {
    const spec = specOf({ kubelet: { config: { topologyManagerPolicy: "restricted" } } });
    const waits = (built: Spec, changes = {}) =>
      kubeletUnit.start.mustRollInOrder(spec, nodeOf(spec, "cp-1"), survey(built, spec, changes));
    expect([waits(specOf()), waits(spec), waits(specOf(), { "cp-1": ailing("kubelet") })]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

test.for([
  [{ topologyManagerPolicy: "restricted" }, ["worker-1"]],
  [{ maxPods: 50 }, []],
] as const)("the summary of %j foretells the drains %j", ([config, drains]) => {
  const [before, after] = [specOf(), specOf({ kubelet: { config } })].map((spec) => ({
    ...unitInputs("kubelet", {}),
    stdin: renderUnit(renderKubelet(spec, nodeOf(spec, "worker-1"))),
  }));
  const stack = { config: { "keelson:nodes": JSON.stringify(nodeMap(3, 1)) } };
  expect(summaryOf([commandStep("worker-1/kubelet", before, after)], stack).drains).toEqual(drains);
});

test("a node's own containerd settings go over the cluster's, on that node alone", () => {
  const spec = specOf({
    ...containerd({ root: "/a" }),
    ...editNode("worker-1", containerd({ root: "/b" })),
  });
  const rootOn = (name: string) =>
    /^root = "(.*)"/m.exec(renderUnit(renderRuntime(spec, nodeOf(spec, name))))?.[1];
  expect([rootOn("cp-1"), rootOn("worker-1")]).toEqual(["/a", "/b"]);
});

test("the survey gives the last good files as they are", async ({ host }) => {
  host.copyScripts();
  const path = host.path("etc/containerd/config.toml");
  const text = 'root = "/a\tb\\n"\n\n[debug]';
  host.write(`keelson/units/runtime/good/files${path}`, `${text}\n`);
  const { output } = await host.survey(...nodeFeature.survey);
  expect(parseFacts(output, new Date()).appliedFiles).toEqual(new Map([[path, text]]));
});
