import { expect, test } from "vitest";
import { surveyOf } from "../fixtures/facts.ts";
import { before, declareCluster, dueIn, visiting } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const spec = specOf({ nodes: nodeMap(1, 0), vpa: { enabled: true, replicas: { updater: 2 } } });
const interrupted = (host) => ({ ...host, has: new Set([...host.has, "unfinished-trial/dns"]) });
const facts = surveyOf(spec, spec, { "cp-1": interrupted });
const living = await declareCluster(spec, { visit: visiting(facts) });
const fresh = await declareCluster(spec);

const trialOf = (run, feature: string) =>
  run.commands.find(({ id }) => id === `cluster-${feature}-trial`);
const objects = (run, kinds: RegExp) =>
  run.resources.filter(
    ({ type, inputs }) => type.startsWith("kubernetes:") && kinds.test(inputs.kind),
  );
const features = ["kube-proxy", "dns", "metrics-server", "vpa"];
const featureOf = ({ id }) => features.find((feature) => id.startsWith(`cluster-${feature}`));

test("whatever an edit changes waits for its feature's trial", () => {
  const edited = objects(living, /^(DaemonSet|Deployment|ConfigMap|PodDisruptionBudget)$/)
    // The pod network's Units read this one, and have gates of their own.
    .filter(({ id }) => id !== "cluster-node-addresses");
  expect(living.errors).toEqual([]);
  expect(new Set(edited.map(featureOf))).toEqual(new Set(features));
  for (const object of edited) {
    expect(object.dependencies, object.urn).toContain(trialOf(living, featureOf(object)).urn);
  }
});

test("a trial has the very pods that Pulumi declares, but nothing of their certificate", () => {
  for (const object of objects(living, /^(DaemonSet|Deployment)$/)) {
    const { kind, metadata, spec } = structuredClone(object.inputs);
    const { annotations = {} } = spec.template.metadata;
    if (annotations["checksum/secret"]) annotations["checksum/secret"] = "";
    const { workloads } = JSON.parse(trialOf(living, featureOf(object)).plain.stdin);
    const { template, replicas } = workloads[`${kind.toLowerCase()}/${metadata.name}`];
    expect([template, replicas]).toEqual([spec.template, spec.replicas]);
  }
});

test("a trial waits for the scripts, and for what its pods need", () => {
  const needs = objects(living, /^(NetworkPolicy|RoleBinding|Secret|ServiceAccount)$/);
  const ofVpa = needs.filter((object) => featureOf(object) === "vpa").map(({ urn }) => urn);
  expect(ofVpa.length).toBeGreaterThan(6);
  expect(trialOf(living, "vpa").dependencies).toEqual(expect.arrayContaining(ofVpa));
  expect(before(living, "cluster-kube-proxy-trial")).toContain("cp-1/scripts");
});

test("a new cluster's objects wait for no trial", () => {
  for (const object of objects(fresh, /^(DaemonSet|Deployment)$/)) {
    expect(object.dependencies).not.toContain(trialOf(fresh, featureOf(object)).urn);
  }
});

test("a trial that was left unfinished runs again without an edit", () => {
  const due = Object.entries(dueIn(living)).filter(([id]) => id.endsWith("-trial"));
  expect(due).toEqual([["cluster-dns-trial", "a change to dns was left unfinished"]]);
});
