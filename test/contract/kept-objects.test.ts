// What add-ons delete and keep, with the real engine, provider, API server and etcd.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rbac } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { afterAll, expect, test } from "vitest";
import { changesIn, programFor } from "./addon-program.ts";
import { startBareApi } from "./bare-api.ts";
import { createStack } from "./stack.ts";

const api = await startBareApi();
const stack = await createStack();
afterAll(() => Promise.all([api.remove(), stack.remove()]));

// No controller ends a deletion in the foreground here.
const annotations = { "pulumi.com/deletionPropagationPolicy": "background" };
const object = (apiVersion, kind, name, body = {}, metadata = {}) => ({
  ...{ apiVersion, kind, ...body },
  metadata: { name, annotations, ...metadata },
});
const configMap = (name) => object("v1", "ConfigMap", name, { data: { a: "1" } });
const claim = (more = {}) =>
  object("v1", "PersistentVolumeClaim", "data", {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, ...more },
  });
const schema = { openAPIV3Schema: { type: "object" } };
const definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gadgets.a.test", {
  spec: {
    ...{ group: "a.test", scope: "Cluster", names: { kind: "Gadget", plural: "gadgets" } },
    versions: ["v1", "v2"].map((name) => ({ name, served: true, storage: name === "v1", schema })),
  },
});
const gadget = (version, namespace) =>
  object(`a.test/${version}`, "Gadget", "g", {}, { namespace });
const apiGroup = "rbac.authorization.k8s.io";
const binding = (name) =>
  object(`${apiGroup}/v1`, "RoleBinding", "reader", {
    roleRef: { apiGroup, kind: "ClusterRole", name },
  });
const secret = object("v1", "Secret", "login", { stringData: { a: "1" } });
const namespace = object("v1", "Namespace", "shop");

function shop(objects, charted) {
  const folder = join(stack.folder, "chart");
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
  const text = charted.map((each) => JSON.stringify(each)).join("\n---\n");
  writeFileSync(join(folder, "templates/all.yaml"), text);
  const addon = { namespace: "shop", wait: false, after: "kinds", chart: { folder } };
  const kinds = { objects: [definition] };
  return { addons: { kinds, shop: { ...addon, objects: [namespace, ...objects] } } };
}

const program = programFor(api);

async function uids() {
  const kinds = "namespaces,crds,configmaps,secrets,pvc,rolebindings";
  const { items } = JSON.parse(await api.kubectl(`get ${kinds} -n shop -o json`));
  const living = items.filter(
    ({ metadata }) => !metadata.deletionTimestamp && !/^(kube-|default)/.test(metadata.name),
  );
  return Object.fromEntries(living.map(({ metadata }) => [metadata.name, metadata.uid]));
}
const without = (map, ...keys) =>
  Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));

test("the first run after an earlier release removes an add-on, and keeps all data", async () => {
  await api.kubectl("create namespace shop");
  await api.kubectl("create configmap adopted -n shop --from-literal=a=1");
  const made = () => shop([configMap("adopted"), configMap("made"), claim()], [namespace]);
  await stack.up(program(made(), { isEarlierRelease: true }));
  const before = await uids();
  expect(Object.keys(before)).toHaveLength(5);

  const bound = program(shop([claim({ volumeName: "disk" })], []));
  await expect(stack.preview(bound)).rejects.toThrow("Run pulumi up once without the edit");
  // The second run drops them from the state.
  for (let run = 0; run < 2; run++) await stack.up(program({}));
  expect(await uids()).toEqual(without(before, "made"));
});

test("moves, a new API version and a stray namespace delete nothing", async () => {
  await api.kubectl("create configmap found -n shop --from-literal=a=1");
  const [first, second] = [[configMap("found"), claim()], [configMap("made")]];
  await stack.up(program(shop([...first, secret], [...second, gadget("v1"), binding("view")])));
  const gadgetUid = () => api.kubectl("get gadget g -o jsonpath={.metadata.uid}");
  const before = [without(await uids(), "reader"), await gadgetUid()];

  const moved = shop([...second, secret, binding("edit")], [...first, gadget("v2", "stray")]);
  await stack.up(program(moved));
  expect([without(await uids(), "reader"), await gadgetUid()]).toEqual(before);
  expect(await api.kubectl("get rolebinding reader -n shop")).toContain("ClusterRole/edit");
  const asleep = program({ ...moved, hibernated: true }, { isAsleep: true });
  expect(changesIn(await stack.up(asleep))).toEqual([]);
});

test("a claim is never replaced", async () => {
  const before = (await uids()).data;
  const edited = (more) => program(shop([claim(more)], [configMap("found"), configMap("made")]));
  await expect(stack.preview(edited({ accessModes: ["ReadWriteMany"] }))).rejects.toThrow(
    "PersistentVolumeClaim shop/data cannot take this edit in place",
  );
  await stack.up(edited({ volumeName: "disk" }));
  expect((await uids()).data).toBe(before);
});

test.each([
  [[configMap("made")], "ConfigMap/shop/made would delete ConfigMap shop/made"],
  [[object("v1", "ConfigMap", "coredns", {}, { namespace: "kube-system" })], "that Keelson uses"],
])("a chart's object is checked like a manifest's (%#)", async (charted, message) => {
  const settings = { ...shop([], charted), deleteObjects: ["ConfigMap/shop/made"] };
  await expect(stack.preview(program(settings))).rejects.toThrow(message);
});

test("deleteObjects deletes in the same edit or a later one, and only once", async () => {
  const before = await uids();
  const deleteObjects = ["CustomResourceDefinition/gadgets.a.test"];
  const { steps } = await stack.preview(program({ deleteObjects }));
  expect([steps["cluster/object-deletions"], await uids()]).toEqual([["create"], before]);
  await stack.up(program({ deleteObjects }));
  expect(await uids()).toEqual(without(before, "made", "gadgets.a.test"));

  deleteObjects.push("ConfigMap/shop/found", "PersistentVolumeClaim/shop/data");
  await stack.up(program({ deleteObjects }));
  expect(Object.keys(await uids())).toEqual(["shop", "adopted"]);

  await api.kubectl("create configmap found -n shop");
  await api.kubectl("annotate configmap found -n shop keelson.io/on-removal=keep");
  expect(changesIn(await stack.up(program({ deleteObjects })))).toEqual([]);
  expect(await uids()).toHaveProperty("found");
});

test("an immutable edit of Keelson's own object leaves it there, also under a user's transform", async () => {
  const transforms = [({ props, opts }) => ({ props, opts })];
  for (const role of ["view", "edit"]) {
    const { metadata, roleRef } = binding(role);
    const declare = (opts) => {
      const parent = new pulumi.ComponentResource("keelson:index:Dns", "cluster", {}, opts);
      return [new rbac.v1.RoleBinding("cluster-reader", { metadata, roleRef }, { parent })];
    };
    await stack.up(program({}, { transforms, declare }));
    expect(await api.kubectl("get rolebinding reader")).toContain(`ClusterRole/${role}`);
  }
});

test("a workload that is not waited for is there after its replacement", async () => {
  for (const app of ["one", "two"]) {
    const labels = { app };
    const template = { metadata: { labels }, spec: { containers: [{ name: app, image: app }] } };
    const spec = { selector: { matchLabels: labels }, template };
    const objects = [object("apps/v1", "Deployment", "web", { spec }, { annotations: {} })];
    await stack.up(program({ addons: { web: { wait: false, objects } } }));
    const { metadata } = JSON.parse(await api.kubectl("get deployment web -o json"));
    expect(metadata.deletionTimestamp).toBeUndefined();
  }
});

test("the provider and a repair wait for a Deployment until the add-on's timeout", async () => {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web" }] } };
  const web = (name, more = {}) => {
    const spec = { selector: { matchLabels: labels }, template };
    const metadata = { annotations: { ...annotations, ...more } };
    const objects = [object("apps/v1", "Deployment", name, { spec }, metadata)];
    return program({ addons: { web: { timeout: "3s", objects } } });
  };
  await expect(stack.up(web("slow"))).rejects.toThrow("'slow' timed out waiting to be Ready");

  // The provider takes this one for ready.
  const made = web("made", { "pulumi.com/waitFor": "jsonpath={.metadata.name}" });
  await stack.up(made);
  await api.kubectl("delete deployment made");
  await stack.preview(made);
  expect(await api.kubectl("get deployment made --ignore-not-found")).toBe("");
  await expect(stack.up(made)).rejects.toThrow("after 3 seconds, it was put back");
});
