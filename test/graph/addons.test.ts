import { beforeAll, expect, test } from "vitest";
import { readAddons } from "../fixtures/engine.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { linesThrownBy, specWith } from "../unit/spec/stacks.ts";

const object = (apiVersion, kind, name, body = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...body,
});
const chart = { repository: "oci://registry.example/charts", name: "mesh", version: "1.2.3" };
const spec = specWith({
  network: { cni: "none" },
  cloud: { provider: "external" },
  vpa: { enabled: true },
  addons: {
    app: {
      objects: [
        object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook"),
        object("a.example/v1", "Widget", "widget"),
        object("v1", "Secret", "login", { stringData: { a: "hunter2" } }),
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets"),
      ],
    },
    cloud: { cloudController: true, wait: false, objects: [object("apps/v1", "DaemonSet", "ccm")] },
    mesh: { cni: true, after: "space", chart },
    space: { objects: [object("v1", "Namespace", "space")] },
  },
  addonSecrets: {
    app: { objects: [object("a.example/v1", "Widget", "hidden", { spec: { a: "hunter2" } })] },
    mesh: { values: { a: "hunter2" }, username: "me", password: "hunter2" },
  },
});

let resources;
beforeAll(async () => {
  const run = await declareCluster(spec);
  expect(run.errors).toEqual([]);
  resources = run.resources;
});

const isChart = ({ type }) => type.endsWith(":Chart");
const named = (name) => resources.find((resource) => resource.name === `cluster:${name}`);
const deployments = () => resources.filter(({ type }) => type.endsWith(":Deployment"));

test("Keelson's pods wait for the CNI and the cloud controller, and other add-ons for those pods", () => {
  const cni = resources.find(isChart);
  expect(cni.dependencies).toContain(named("space").urn);
  expect(named("space").dependencies.filter((urn) => !urn.includes(":KubeProxy$"))).toEqual([]);
  expect(deployments()).toHaveLength(5);
  for (const { urn, dependencies } of deployments()) {
    expect(dependencies).toEqual(expect.arrayContaining([cni.urn, named("ccm").urn]));
    expect(named("widgets").dependencies).toContain(urn);
  }
});

test("an add-on's objects go in waves", () => {
  expect(named("login").dependencies).toEqual([named("widgets").urn]);
  expect(named("widget").dependencies).toEqual([named("login").urn]);
  expect(named("hook").dependencies).toContain(named("widget").urn);
  expect(named("ccm").inputs.metadata.annotations).toEqual({ "pulumi.com/skipAwait": "true" });
});

test("every object goes with the anchor, and shows no secret", () => {
  const objects = resources.filter(({ urn }) => urn.includes(":Addon$"));
  expect(objects).toHaveLength(8);
  for (const { deletedWith, inputs, plain } of objects) {
    expect(deletedWith).toMatch(/cluster\/objects$/);
    expect(JSON.stringify(plain), JSON.stringify(inputs)).not.toContain("hunter2");
  }
  expect(named("login").type).toBe("kubernetes:core/v1:Secret");
  expect(resources.find(isChart).inputs).toMatchObject({
    chart: "oci://registry.example/charts/mesh",
    values: { a: "hunter2" },
  });
});

const unreachable = () => ({
  problem: { path: "nodes.cp-1", message: "is unreachable." },
  lacksAccess: true,
});

test.each([
  ["without an API", undefined],
  ["without a route to the hosts", unreachable],
])("a preview %s shows objects, and leaves charts out", async (_, visit) => {
  const preview = await declareCluster(spec, { preview: true, visit });
  expect(preview.errors).toEqual([]);
  expect(preview.resources.map(({ name }) => name)).toContain("cluster:widget");
  expect(preview.resources.filter(isChart)).toEqual([]);
  expect(preview.warnings.join()).toContain("addons.mesh.chart: was left out of this preview");
});

test.each(["coredns", "kube-dns"])(
  "no add-on may hold an object of Keelson's, with %s",
  async (provider) => {
    const settings = {
      dns: { provider },
      vpa: { enabled: true, replicas: { admissionController: 2 } },
      metrics: { enabled: true, scrapers: "a/b" },
      containerd: { runtimes: { sandbox: {} } },
    };
    const objects = (await declareCluster(specWith(settings))).resources
      .filter(({ type }) => type.startsWith("kubernetes:"))
      .map(({ inputs: { apiVersion, kind, metadata } }) => ({ apiVersion, kind, metadata }));
    expect(objects.length).toBeGreaterThan(40);
    const isAllowed = (copy) =>
      linesThrownBy(() =>
        readAddons(specWith({ ...settings, addons: { a: { objects: [copy] } } }), "."),
      ).length === 0;
    expect(objects.filter(isAllowed)).toEqual([]);
  },
);

test("an Ingress and the chart that has its Service do not wait for each other", async () => {
  const objects = [
    object("v1", "Namespace", "shop"),
    object("networking.k8s.io/v1", "Ingress", "web"),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook"),
  ];
  const run = await declareCluster(specWith({ addons: { shop: { objects, chart } } }));
  const [shop, web, hook] = ["shop", "web", "hook"].map((name) =>
    run.resources.find((each) => each.name === `cluster:${name}`),
  );
  const charted = run.resources.find(isChart);
  expect(web.dependencies).toEqual([shop.urn]);
  expect(charted.dependencies).not.toContain(web.urn);
  expect(hook.dependencies).toEqual(expect.arrayContaining([web.urn, charted.urn]));
});
