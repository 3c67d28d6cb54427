// A feature is one object. These add three, and edit nothing else.
import { describe, expect } from "vitest";
import { filesOf } from "../../cli/render/files.ts";
import { toMarkdown } from "../../cli/summary/markdown.ts";
import { readAddons } from "../../components/cluster-services/addons/read.ts";
import { preflight } from "../../components/engine/survey/preflight.ts";
import { installerFor } from "../../components/engine/unit/installer.ts";
import { features as builtIn } from "../../stacks/features.ts";
import { blankHost, surveyOf, unitFacts } from "../fixtures/facts.ts";
import { claim, test } from "../fixtures/hosts/fake-host.ts";
import { before, declareCluster, visiting } from "../fixtures/mock-cluster.ts";
import { summaryBetween } from "../fixtures/previews.ts";
import { sampleFeatures } from "../fixtures/sample-features.ts";
import { nodeMap, nodeOf, specOf } from "../fixtures/specs.ts";

const nodes = nodeMap(3, 2);
const spec = specOf({ nodes });
const worker = nodeOf(spec, "worker-1");
const settings = { timeServer: "a.example", greeting: "hello", trimmedAt: "monday" };
const featuresWith = (settings) => [...builtIn, ...sampleFeatures(settings)];
const features = featuresWith(settings);

function runWith(features) {
  const { digest: cp } = installerFor(features, nodeOf(spec, "cp-1"));
  const living = (host, node) => ({
    ...host,
    release: node.role === "worker" ? installerFor(features, node).digest : cp,
    units: new Map([...host.units, ["clock", unitFacts()]]),
  });
  return declareCluster(spec, { features, visit: visiting(surveyOf(spec, spec, { "*": living })) });
}
const run = await runWith(features);
const edited = await runWith(
  featuresWith({ timeServer: "b.example", greeting: "hi", trimmedAt: "friday" }),
);
const off = await runWith(featuresWith({}));
const find = ({ resources }, id) => resources.find((each) => each.id === id);

describe("in the order", () => {
  test("the node service rolls after the other agents, one control-plane node at a time, and then on workers", () => {
    expect(run.errors).toEqual([]);
    expect(before(run, "cp-2/clock")).toEqual(
      expect.arrayContaining(["cp-2/balancer", "cp-1/clock"]),
    );
    expect(before(run, "cp-2/clock")).not.toContain("cp-3/balancer");
    expect(before(run, "worker-2/clock")).toEqual(
      expect.arrayContaining(["cp-3/clock", "worker-1/clock"]),
    );
  });

  test("the operation follows the roll, node by node", () => {
    expect(before(run, "cp-1/trim")).toContain("worker-2/clock");
    expect(before(run, "worker-1/trim")).toContain("cp-3/trim");
  });

  test("the in-cluster service follows both and the pod network, and a rotation's stage ends after it", () => {
    const earlier = ["worker-2/clock", "worker-2/trim", "worker-2/pod-network"];
    expect(before(run, "cluster-greeter")).toEqual(expect.arrayContaining(earlier));
    expect(before(run, "cp-1/rotation")).toContain("cluster-greeter");
  });
});

test("the summary tells of an edit to each", () => {
  const summary = summaryBetween(run, edited, features);
  expect(summary.restarts.map(({ units, nodes }) => `${units} ${nodes}`)).toEqual(
    Object.keys(nodes).map((node) => `clock ${node}`),
  );
  expect(summary.objects).toMatchObject([{ kind: "ConfigMap", name: "kube-system/greeter" }]);
  expect(toMarkdown(summary, 60_000, features)).toContain("Disks are trimmed.");
});

test("render has the node service's file, and the scripts", ({ host }) => {
  host.write("Pulumi.a.yaml", JSON.stringify({ config: { kubernetesVersion: "1.34.3", nodes } }));
  const options = {
    file: host.path("Pulumi.a.yaml"),
    node: "worker-1",
    units: ["clock", "scripts"],
  };
  const { files } = filesOf(options, features);
  expect(files).toContainEqual(
    expect.objectContaining({
      path: "/etc/clock.conf",
      content: "server a.example for worker-1\n",
    }),
  );
  expect(files.map(({ path }) => path)).toContain("/var/lib/keelson/bin/trim/trim.sh");
});

test("firewalls open their ports where they listen, and only while they are on", () => {
  const settingsOn = (run, node) =>
    find(run, `${node}/runtime`).inputs.stdin.match(/^PORTS_FOR_(ALL|NODES)=.*/gm);
  expect(settingsOn(run, "worker-1")).toEqual([
    "PORTS_FOR_ALL='8080/tcp 30000-32767/tcp'",
    "PORTS_FOR_NODES='10250/tcp 123,4789/udp'",
  ]);
  expect(settingsOn(run, "cp-1")[0]).toBe("PORTS_FOR_ALL='6443/tcp 30000-32767/tcp'");
  expect(settingsOn(off, "worker-1").join()).not.toMatch(/8080|123/);
});

test("their ports and their objects' names are reserved", () => {
  const facts = blankHost(worker, { listeners: [{ protocol: "udp", port: 123, program: "ntpd" }] });
  expect(preflight(features, { spec, node: worker, facts }, undefined)).toMatchObject([
    { message: expect.stringContaining("port 123/udp is in use by ntpd") },
  ]);
  const object = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: "kube-system", name: "greeter" },
  };
  const clashing = specOf({ addons: { mine: { objects: [object] } } });
  expect(() => readAddons(features, clashing, ".")).toThrow("a name that Keelson uses");
});

describe("teardown", () => {
  test("of a feature that is turned off takes its Unit from each host, and deletes its object", () => {
    expect(find(run, "worker-1/clock-removal").inputs.delete).toMatch(/remove-unit\.sh \S+ clock/);
    expect(find(off, "worker-1/clock-removal")).toBeUndefined();
    expect(summaryBetween(run, off, features)).toMatchObject({
      units: { remove: [{ unit: "clock", nodes: Object.keys(nodes) }] },
      deletions: { objects: [{ kind: "ConfigMap", name: "kube-system/greeter" }] },
    });
  });

  test("of a node undoes what their scripts did", async ({ host }) => {
    const rebased = (text) =>
      text.replaceAll("/var/lib/keelson", host.keelson).replaceAll("/etc/", host.path("etc/"));
    host.copyScripts();
    host.fake("systemctl", "");
    for (const { path, content } of installerFor(features, worker).files) {
      if (/\/(clock|trim)\//.test(path)) host.write(path.replace("/var/lib/", ""), content);
    }
    const done = { status: 0, output: "" };
    const files = rebased(find(run, "worker-1/clock").inputs.stdin);
    expect(await host.run("host/unit.sh", [claim, "clock"], files)).toEqual(done);
    expect(await host.run("trim/trim.sh", [claim, "monday"])).toEqual(done);
    const traces = () => ["etc/clock.conf", "clock-runs", "trimmed"].map((name) => host.has(name));
    expect(traces()).toEqual([true, true, true]);

    expect(await host.run("host/teardown.sh", [claim])).toEqual(done);
    expect(traces()).toEqual([false, false, false]);
  });
});
