// What a chart makes of secret values, with the real engine, provider, API server and etcd.
import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { changesIn, programFor } from "./addon-program.ts";
import { startBareApi } from "./bare-api.ts";
import { createStack } from "./stack.ts";

const api = await startBareApi();
const stack = await createStack();
afterAll(() => Promise.all([api.remove(), stack.remove()]));

const template = `{{- $password := .Values.password }}
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data:
  greeting: {{ .Values.greeting }}
  url: db://shop:{{ urlquery $password }}@db
  loud: {{ upper $password | quote }}
  header: {{ printf "shop:%s" $password | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: keyed }
data: { {{ sha1sum $password }}: "1" }
---
apiVersion: v1
kind: Secret
metadata: { name: login, annotations: { owner: shop } }
data: { password: {{ b64enc $password }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web }, annotations: { checksum: {{ sha256sum $password }} } }
    spec: { containers: [{ name: web, image: "web:{{ .Values.greeting }}" }] }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gadgets.a.test, annotations: { checksum: {{ sha256sum $password }} } }
spec:
  group: a.test
  scope: Cluster
  names: { kind: Gadget, plural: gadgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
`;

function chartOf(name, text) {
  const folder = join(stack.folder, name);
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
  writeFileSync(join(folder, "templates/all.yaml"), text);
  return folder;
}

function shop({ greeting = "hello", password, isPlain, more = "", addons }) {
  const values = { greeting, ...(isPlain && { password }) };
  const chart = { folder: chartOf("shop", template + more), values };
  const addonSecrets = isPlain ? {} : { shop: { values: { password } } };
  return programFor(api)({ addons: { shop: { wait: false, chart }, ...addons }, addonSecrets });
}

const stateText = () =>
  readFileSync(join(stack.folder, ".pulumi/stacks/contract/test.json"), "utf8");
const outputsOf = (name) =>
  JSON.parse(stateText()).checkpoint.latest.resources.find(({ urn }) => urn.endsWith(name)).outputs;
const formsOf = (password) => [
  ...[encodeURIComponent(password), password.toUpperCase(), btoa(`shop:${password}`)],
  ...[hash("sha1", password), hash("sha256", password)],
];
const leaksOf = (password) => formsOf(password).filter((form) => stateText().includes(form));
const versions = () =>
  api.kubectl("get configmaps,secrets,deployments -o jsonpath={..metadata.resourceVersion}");
const [first, second] = ["p@ss/word", "0ther@word"];

test("what the state has in the clear becomes secret, and only a CRD gets an annotation", async () => {
  await stack.up(shop({ password: first, isPlain: true }));
  expect(leaksOf(first)).toEqual(formsOf(first));
  const before = await versions();

  const changes = changesIn(await stack.up(shop({ password: first })));
  expect(changes.filter((name) => name.startsWith("cluster:"))).toEqual(["cluster:gadgets.a.test"]);
  expect([leaksOf(first), await versions()]).toEqual([[], before]);
  expect(changesIn(await stack.up(shop({ password: first })))).toEqual([]);
  await stack.refresh();
  expect(leaksOf(first)).toEqual([]);
});

test("a new value reaches the cluster, and the fields beside it stay readable", async () => {
  const edited = shop({ password: second, greeting: "goodbye" });
  await stack.up(edited);
  expect(await api.kubectl("get configmap settings -o yaml")).toContain("0ther%40word");
  await stack.up(shop({ password: second, greeting: "again" }));
  expect(leaksOf(second)).toEqual([]);
  expect(outputsOf("/settings").data.greeting).toBe("again");
  expect(outputsOf("/web").spec.template.spec.containers[0].image).toBe("web:again");
});

test("the record of a repair names no key that is made of a secret", async () => {
  await api.kubectl(`patch configmap keyed -p {"data":{"${hash("sha1", second)}":"2"}}`);
  const repaired = await stack.up(shop({ password: second, greeting: "again" }));
  expect([changesIn(repaired), leaksOf(second)]).toEqual([["cluster/object-repairs"], []]);
});

test("a chart that refuses stand-ins is hidden whole, and so is a secret that another looks up", async () => {
  const more = '{{ if not (contains "@" $password) }}{{ fail "It needs an @." }}{{ end }}';
  const reader = `apiVersion: v1
kind: ConfigMap
metadata: { name: copy }
data:
  open: text
  copy: {{ lookup "v1" "Secret" "default" "login" | dig "data" "password" "" | b64dec | upper | quote }}
`;
  const addons = { reader: { after: "shop", chart: { folder: chartOf("reader", reader) } } };
  const program = shop({ password: first, greeting: "unheard", more, addons });
  await stack.up(program);
  expect(await api.kubectl("get configmap copy -o yaml")).toContain(first.toUpperCase());
  expect([leaksOf(first), outputsOf("/copy").data.open]).toEqual([[], "text"]);
  expect(changesIn(await stack.preview(program))).toEqual([]);
});

test.each([
  ["name of a ConfigMap", "kind: ConfigMap\nmetadata: { name: a{{ sha1sum $password }} }"],
  [
    "labels of a Secret",
    "kind: Secret\nmetadata: { name: a, labels: { a: a{{ sha1sum $password }} } }",
  ],
])("a secret in the %s is refused", async (place, text) => {
  const more = `---\napiVersion: v1\n${text}\n`;
  const { message } = await stack.preview(shop({ password: first, more })).catch((error) => error);
  expect(message).toContain(`it makes the ${place} from addonSecrets.shop.values`);
  expect(message).not.toContain(hash("sha1", first));
});
