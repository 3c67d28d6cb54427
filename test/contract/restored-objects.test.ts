// API objects after a restore, with the real engine, provider, API server and etcd.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { helm, Provider } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { afterAll, expect, test } from "vitest";
import { ApiAccess } from "../../components/api/index.ts";
import { toYaml } from "../../components/spec/index.ts";
import { startBareApi } from "./bare-api.ts";
import { createStack } from "./stack.ts";

const api = await startBareApi();
const [first, second] = [await createStack(), await createStack()];
afterAll(() => Promise.all([api.remove(), first.remove(), second.remove()]));

// No controller makes anything ready here, or ends a deletion in the foreground.
const annotations = {
  "pulumi.com/skipAwait": "true",
  "pulumi.com/deletionPropagationPolicy": "background",
};
const object = (apiVersion, kind, name, body = {}, metadata = {}) => ({
  ...{ apiVersion, kind, ...body },
  metadata: { name, annotations, ...metadata },
});
const apiGroup = "rbac.authorization.k8s.io";
const binding = (name, role = "view") =>
  object(`${apiGroup}/v1`, "ClusterRoleBinding", name, {
    roleRef: { apiGroup, kind: "ClusterRole", name: role },
    subjects: [{ apiGroup, kind: "User", name }],
  });
const configMap = (name, data) => object("v1", "ConfigMap", name, { data });
const nodePort = (name) =>
  object("v1", "Service", name, {
    spec: { type: "NodePort", ports: [{ port: 80, nodePort: 30080 }] },
  });
const shop = object("v1", "Namespace", "shop");

const chart = join(first.folder, "web");
mkdirSync(join(chart, "templates"), { recursive: true });
writeFileSync(
  join(chart, "Chart.yaml"),
  toYaml({ apiVersion: "v2", name: "web", version: "1.0.0" }),
);
writeFileSync(
  join(chart, "templates/web.yaml"),
  `apiVersion: v1
kind: ServiceAccount
metadata: { name: web }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: "web:{{ .Values.tag }}", env: [{ name: "V{{ .Values.tag }}" }] }]
`,
);

interface Settings {
  objects: object[];
  tag?: number;
  own?: object[];
  /** The requests that the hosts have met, and the one that this run meets. */
  restores?: string[];
  restoring?: string;
  isEarlierRelease?: boolean;
}

function declare(name, manifest, options) {
  const type = `kubernetes:${manifest.apiVersion.replace(/^v1$/, "core/v1")}:${manifest.kind}`;
  return new pulumi.CustomResource(type, name, manifest, options);
}

const program = (settings: Settings) => () => {
  const { objects, tag, own = [], restores = [], restoring, isEarlierRelease } = settings;
  const parent = new pulumi.ComponentResource("keelson:index:Cluster", "cluster");
  const plan = Promise.resolve({
    ...{ facts: new Map([["cp-1", { restores }]]), isAsleep: false },
    isFounded: restoring === undefined && !isEarlierRelease,
    restoration: restoring && { isSeeded: false },
  });
  const access = new ApiAccess(
    "cluster",
    {
      identity: pulumi.output("identity"),
      // Like a certificate, it is known once the state has it.
      kubeconfig: new pulumi.Stash("key", { input: api.kubeconfig }, { parent }).output,
      after: Promise.resolve([]),
      subjects: { adminGroup: "admins", kubeletClient: "kubelet-client" },
      ...(!isEarlierRelease && { plan, restoreRequest: restoring }),
    },
    { parent },
  );
  const options = { parent, ...access.objectOptions };
  const addon = new pulumi.ComponentResource("keelson:index:Addon", "cluster/all", {}, options);
  for (const each of objects) {
    const name = `cluster:${each.metadata.name}`;
    // A Namespace would never end without its controller.
    declare(name, each, { parent: addon, retainOnDelete: each === shop });
  }
  if (tag) {
    const args = {
      chart,
      name: "web",
      values: { tag },
      resourcePrefix: "cluster",
      skipAwait: true,
    };
    new helm.v4.Chart("cluster/web", args, { parent: addon, transforms: [inBackground] });
  }
  // It names no object, so the last step has to find them all by itself.
  const dependsOn = access.withLastStep(Promise.resolve([]));
  const provider = new Provider("workloads", { kubeconfig: api.kubeconfig }, { parent, dependsOn });
  for (const each of own) declare(each.metadata.name, each, { provider });
};

const inBackground = ({ custom, props, opts }) =>
  custom ? { props: { ...props, metadata: { ...props.metadata, annotations } }, opts } : undefined;

const get = (manifest) => api.client().get(manifest);
const web = object("apps/v1", "Deployment", "web");
const managersOf = async (manifest) =>
  (await get(manifest)).metadata.managedFields.map(({ manager }) => manager);
const onlyPulumi = [expect.stringMatching(/^pulumi-kubernetes-/)];

async function expectWeb(tag) {
  const { image, env } = (await get(web)).spec.template.spec.containers[0];
  expect([image, env]).toEqual([`web:${tag}`, [{ name: `V${tag}` }]]);
  expect(await managersOf(web)).toEqual(onlyPulumi);
}

async function expectNothingToDo(stack, settings) {
  const { steps } = await stack.preview(program(settings));
  expect(Object.entries(steps).filter(([, ops]) => ops.some((op) => op !== "same"))).toEqual([]);
}

const own = [binding("own")];
const before = [binding("revoked"), binding("team"), configMap("notes", { old: "1" }), shop];
const now = [binding("team", "edit"), configMap("notes", { new: "1" })];

test("a snapshot of a release without an inventory gives way to the stack file", async () => {
  await first.up(program({ objects: before, tag: 1, own, isEarlierRelease: true }));
  await api.client().apply(binding("elsewhere"), "pulumi-kubernetes-0a1b2c3d");
  await api.client().apply(binding("keelson:bootstrap-request"), "pulumi-kubernetes-4e5f6a7b");
  await api.save("earlier.db");
  await first.up(program({ objects: now, own }));

  await api.restore("earlier.db");
  await first.up(program({ objects: now, tag: 2, own, restoring: "one" }));
  await expectWeb(2);
  expect(await get(binding("revoked"))).toBeUndefined();
  expect(await get(binding("keelson:bootstrap-request"))).toBeUndefined();
  expect((await get(binding("team"))).roleRef.name).toBe("edit");
  expect((await get(configMap("notes"))).data).toEqual({ new: "1" });
  for (const kept of [shop, ...own, binding("elsewhere")]) expect(await get(kept)).toBeDefined();
  await expectNothingToDo(first, { objects: now, tag: 2, own, restores: ["one"] });
});

test("a restore that was interrupted ends in the next run, over an object that was made again since", async () => {
  const restores = ["one"];
  await first.up(
    program({ objects: [...now, binding("brief"), nodePort("old")], tag: 2, own, restores }),
  );
  await api.save("later.db");
  await first.up(program({ objects: now, own, restores }));
  const objects = [...now, nodePort("new")];
  await first.up(program({ objects, tag: 3, own, restores }));

  await api.restore("later.db");
  const settings = { objects, tag: 4, own, restores: [...restores, "two"] };
  await first.preview(program(settings));
  await first.up(program(settings));
  await expectWeb(4);
  for (const gone of [binding("brief"), nodePort("old")]) expect(await get(gone)).toBeUndefined();
  expect(await get(nodePort("new"))).toBeDefined();
  await expectNothingToDo(first, settings);
});

test("a new stack takes the snapshot's objects over, and can change them afterwards", async () => {
  await api.restore("later.db");
  await api.kubectl("scale deployment web --replicas 5");
  const patch = { ...configMap("notes", { patched: "1" }), metadata: { name: "notes" } };
  await api.client().apply(patch, "pulumi-kubernetes-8c9d0e1f");
  const objects = [binding("team", "admin"), configMap("notes", { newest: "1" })];
  await second.up(program({ objects, tag: 5, restoring: "three" }));
  await expectWeb(5);
  expect((await get(configMap("notes"))).data).toEqual({ newest: "1", patched: "1" });
  expect((await get(binding("team"))).roleRef.name).toBe("admin");
  for (const gone of [binding("brief"), nodePort("old")]) expect(await get(gone)).toBeUndefined();
  for (const kept of [shop, ...own, binding("elsewhere")]) expect(await get(kept)).toBeDefined();
  expect(await managersOf(binding("keelson:kubelet-client"))).toEqual(onlyPulumi);

  await expectNothingToDo(second, { objects, tag: 5, restores: ["three"] });
  await second.up(program({ objects, tag: 6, restores: ["three"] }));
  await expectWeb(6);
});
