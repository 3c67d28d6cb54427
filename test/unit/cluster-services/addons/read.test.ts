import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parseManifest } from "../../../../components/cluster-services/addons/manifest.ts";
import { readAddons } from "../../../fixtures/engine.ts";
import { linesThrownBy, specWith } from "../../spec/stacks.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-addons-"));
afterAll(() => rmSync(folder, { recursive: true }));

const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";
const problemsOf = (addons) => linesThrownBy(() => readAddons(specWith({ addons }), folder));

test.each([
  ["0644", 420],
  ["yes", true],
  ["2026-01-01", "2026-01-01"],
  ["12:30", "12:30"],
  ["=", "="],
  [".", "."],
  ["e5", "e5"],
  ["1.2.3", "1.2.3"],
  ["1e3", 1000],
  ["0.5", 0.5],
  ["08", 8],
  ["{ <<: { a: 1 }, b: 1, b: 2 }", { a: 1, b: 2 }],
])("reads %s as kubectl does", (written, value) => {
  expect(parseManifest(`${head}value: ${written}`)[0].value).toEqual(value);
});

test("an add-on's namespace goes to the objects that have none and can have one", () => {
  const object = (kind: string, namespace?: string) => ({
    apiVersion: "v1",
    kind,
    metadata: { name: "a", namespace },
  });
  writeFileSync(join(folder, "placed.yaml"), head);
  const objects = [object("Namespace"), object("Service"), object("Pod", "default")];
  const spec = specWith({
    addons: { a: { namespace: "shop", files: ["placed.yaml"], objects } },
    addonSecrets: { a: { objects: [object("Secret")] } },
  });
  const [addon] = readAddons(spec, folder);
  const all = [...addon.objects, ...addon.secretObjects];
  expect(Object.fromEntries(all.map(({ kind, metadata }) => [kind, metadata.namespace]))).toEqual({
    ConfigMap: "shop",
    Namespace: undefined,
    Service: "shop",
    Pod: "default",
    Secret: "shop",
  });
});

test("opens Lists, and skips empty documents", () => {
  const item = { apiVersion: "v1", kind: "Secret", metadata: { name: "b" } };
  const text = `---\n# nothing\n---\n${head}---\n${JSON.stringify({ kind: "List", items: [item] })}`;
  expect(parseManifest(text).map(({ kind }) => kind)).toEqual(["ConfigMap", "Secret"]);
});

test.each([
  [`${head}data: [hunter2`, "is not valid YAML at line 4."],
  [`${head}data: *hunter2`, "has an alias that cannot be expanded."],
  [`${head}---\nhunter2`, "has a document, number 2, that has no valid apiVersion."],
  [head.replace("name", "generateName"), "has no valid metadata.name."],
  ["# hunter2", "holds no objects."],
])("refuses %j without quoting it", (text, message) => {
  writeFileSync(join(folder, "bad.yaml"), text);
  const problems = problemsOf({ a: { files: "bad.yaml" } });
  expect(problems).toEqual([expect.stringContaining(message)]);
  expect(problems[0]).not.toContain("hunter2");
});

test("reports all that is missing or repeated at once", () => {
  writeFileSync(join(folder, "a.yaml"), head);
  const again = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "a", namespace: "default" },
  };
  mkdirSync(join(folder, "empty"));
  const a = { files: ["a.yaml", "gone.yaml", "empty"], chart: { folder: "gone" } };
  expect(problemsOf({ a, b: { objects: [again] } })).toEqual([
    'addons.a.files[1]: "gone.yaml" does not exist. Give the path from the folder of Pulumi.yaml.',
    'addons.a.files[2]: "empty" holds no objects in a .yaml, .yml or .json file of its own. Fill it, or remove it.',
    "addons.a.chart.folder: holds no Chart.yaml. Give the path from the folder of Pulumi.yaml.",
    'addons.b.objects[0]: repeats ConfigMap "a" from addons.a.files[0]. Keep one.',
  ]);
});

const object = (apiVersion, kind, name, namespace?) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});
const rbac = "rbac.authorization.k8s.io/v1";

test("drops the namespace of an object that can have none", () => {
  const definition = {
    ...object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "issuers.a.example"),
    spec: { group: "a.example", names: { kind: "Issuer" }, scope: "Cluster" },
  };
  const objects = [
    object(rbac, "ClusterRole", "a", "stray"),
    object("a.example/v1", "Issuer", "a", "stray"),
    object("a.example/v1", "Node", "a", "kept"),
  ];
  const spec = specWith({ addons: { a: { objects }, b: { objects: [definition] } } });
  expect(readAddons(spec, folder)[0].objects.map(({ metadata }) => metadata)).toEqual([
    { name: "a" },
    { name: "a" },
    { name: "a", namespace: "kept" },
  ]);
  expect(problemsOf({ a: { objects: [objects[0], object(rbac, "ClusterRole", "a")] } })).toEqual([
    expect.stringContaining('repeats ClusterRole "a"'),
  ]);
});

test("refuses Keelson's own objects, but not their namesakes or those of a feature that is off", () => {
  const objects = [
    object("v1", "ConfigMap", "coredns", "kube-system"),
    object(rbac, "ClusterRoleBinding", "keelson:cluster-admins", "stray"),
    object("v1", "ConfigMap", "coredns", "shop"),
    object("monitoring.coreos.com/v1", "ServiceMonitor", "coredns", "kube-system"),
    object("apps/v1", "Deployment", "metrics-server", "kube-system"),
  ];
  expect(problemsOf({ a: { objects } })).toEqual([
    expect.stringMatching(
      /^addons.a.objects.0.: holds ConfigMap "kube-system.coredns", a name that/,
    ),
    expect.stringMatching(/^addons.a.objects.1.: holds ClusterRoleBinding/),
  ]);
});

test("reads a folder as kubectl does: its own manifests, by name", () => {
  const named = (name) => head.replace("name: a", `name: ${name}`);
  mkdirSync(join(folder, "all/below.yaml"), { recursive: true });
  const files = {
    "b.yml": `\uFEFF${named("b").replaceAll("\n", "\r\n")}`,
    "a.json": JSON.stringify(object("v1", "ConfigMap", "a")),
    "c.yaml": named("c"),
    "commented.yaml": "# nothing",
    "README.md": "[",
    "below.yaml/d.yaml": named("d"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, "all", name), text);
  const [{ objects }] = readAddons(specWith({ addons: { a: { files: "all/" } } }), folder);
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(["a", "b", "c"]);

  writeFileSync(join(folder, "all/broken.yaml"), "[");
  expect(problemsOf({ a: { files: "all" } })).toEqual([
    expect.stringContaining('files[0]: "all/broken.yaml" is not valid YAML'),
  ]);
});

test.each([
  ["UTF-16", Buffer.from(`\uFEFF${head}`, "utf16le")],
  ["UTF-16 without a byte order mark", Buffer.from(head, "utf16le")],
  ["Latin-1", Buffer.from(`${head}\ndata: { a: café }`, "latin1")],
])("refuses a manifest in %s", (_, bytes) => {
  writeFileSync(join(folder, "encoded.yaml"), bytes);
  expect(problemsOf({ a: { files: "encoded.yaml" } })).toEqual([
    expect.stringMatching(/"encoded.yaml" is not UTF-8 text.* Save it as UTF-8/),
  ]);
});

test.each([
  ["ConfigMap/shop/a", true],
  ["ConfigMap.core/shop/a", true],
  ["Namespace/shop", true],
  ["ConfigMap/a", false],
  ["ConfigMap.a.example/shop/a", false],
  ["Namespace/a", false],
])("deleteObjects with %s is refused for a declared ConfigMap: %s", (entry, isRefused) => {
  const addons = { a: { namespace: "shop", objects: [object("v1", "ConfigMap", "a")] } };
  const spec = specWith({ addons, deleteObjects: [entry] });
  const refusal = `deleteObjects: ${entry} would delete ConfigMap "shop/a", which addons.a.objects[0] still declares. Remove one of the two.`;
  expect(linesThrownBy(() => readAddons(spec, folder))).toEqual(isRefused ? [refusal] : []);
});

test.each([
  "shop",
  "pvc/shop/a",
  "Namespace/*",
  "Secret/a/b/c",
  "Secret/a/..",
  "Namespace/default",
])("deleteObjects refuses %s", (entry) => {
  expect(linesThrownBy(() => specWith({ deleteObjects: [entry] }))).toEqual([
    expect.stringContaining(`deleteObjects[0]: "${entry}" is `),
  ]);
});
