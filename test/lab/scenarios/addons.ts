import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toYaml } from "../../../components/spec/index.ts";
import { spawnInLab } from "../../../lab/index.ts";
import { isReady } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

const port = 18480;
const secrets = { chart: "chart-secret-4f1c9a", object: "object-secret-77d2be" };
const inShop = "--namespace=shop";

// The object stands before its CRD, so that the order is Keelson's doing.
const manifest = `
apiVersion: lab.example/v1
kind: Widget
metadata: { name: first, namespace: shop }
spec: { size: 3 }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.lab.example }
spec:
  group: lab.example
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
`;

const template = `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data:
  greeting: {{ .Values.greeting | quote }}
  url: "db://{{ .Values.token }}"
  loud: {{ upper .Values.token }}
---
apiVersion: v1
kind: Pod
metadata: { name: {{ .Release.Name }} }
spec:
  terminationGracePeriodSeconds: 0
  securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: RuntimeDefault } }
  containers:
    - name: main
      image: docker.io/library/busybox:1.37.0
      command: [sh, -c, 'echo "$greeting $url"; exec sleep 86400']
      envFrom: [{ configMapRef: { name: {{ .Release.Name }} } }]
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
`;

function packChart(folder) {
  const chart = { apiVersion: "v2", name: "greeter", version: "1.2.3" };
  mkdirSync(join(folder, "greeter/templates"), { recursive: true });
  writeFileSync(join(folder, "greeter/Chart.yaml"), toYaml(chart));
  writeFileSync(join(folder, "greeter/values.yaml"), toYaml({ greeting: "default" }));
  writeFileSync(join(folder, "greeter/templates/all.yaml"), template);
  execFileSync("tar", ["-czf", "greeter-1.2.3.tgz", "greeter"], { cwd: folder });
  const entries = { greeter: [{ ...chart, urls: ["greeter-1.2.3.tgz"] }] };
  writeFileSync(join(folder, "index.yaml"), toYaml({ apiVersion: "v1", entries }));
}

const serveFolder = `
require("node:http")
  .createServer((request, response) =>
    require("node:fs").readFile(require("node:path").basename(request.url), (error, file) =>
      response.writeHead(error ? 404 : 200).end(file)))
  .listen(${port}, "127.0.0.1", () => console.log("listening"));`;

/** Every later `up` and preview fetches the chart, so the repository runs until the clean-up. */
export async function prepareAddons(stack) {
  const folder = join(stack.folder, "addons");
  packChart(folder);
  writeFileSync(join(folder, "widgets.yaml"), manifest);
  const server = spawnInLab(stack.lab, [process.execPath, "-e", serveFolder], { cwd: folder });
  server.stderr.pipe(process.stderr);
  await once(server.stdout, "data", { signal: AbortSignal.timeout(30_000) });

  const repository = `http://127.0.0.1:${port}`;
  const values = { greeting: "hello" };
  stack.settings.addons = {
    ...stack.settings.addons,
    shop: { objects: [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }] },
    widgets: { after: ["shop"], files: [join(folder, "widgets.yaml")] },
    greeter: {
      after: ["shop"],
      chart: { repository, name: "greeter", version: "1.2.3", namespace: "shop", values },
    },
  };
  const metadata = { name: "login", namespace: "shop" };
  const login = { apiVersion: "v1", kind: "Secret", metadata, stringData: { key: secrets.object } };
  stack.settings.addonSecrets = {
    greeter: { values: { token: secrets.chart } },
    widgets: { objects: [login] },
  };
  return async () => void server.kill();
}

export function addons(stack) {
  test("a manifest's CRD and its object are applied, and a chart's pod runs with its values", async () => {
    expect((await stack.get("widget", "first", inShop)).spec).toEqual({ size: 3 });
    const { data } = await stack.get("secret", "login", inShop);
    expect(atob(data.key)).toBe(secrets.object);
    expect(isReady(await stack.get("pod", "greeter", inShop))).toBe(true);
    expect(await stack.kubectl("logs", "greeter", inShop)).toBe(`hello db://${secrets.chart}\n`);
  });

  test("a preview shows a chart's change by object, and no secret shows there or in the state", async () => {
    stack.settings.addons.greeter.chart.values.greeting = "goodbye";
    stack.settings.addonSecrets.greeter.values.token = `${secrets.chart}-next`;
    expect(await stack.preview()).toMatch(/ConfigMap: \(update\)[^]*"hello" => "goodbye"/);

    // The transcript takes in the exported state too.
    const state = succeeded(await stack.pulumi("stack", "export"));
    const formsOf = (text) => [text, btoa(text), text.toUpperCase()];
    for (const secret of Object.values(secrets).flatMap(formsOf)) {
      expect(stack.transcript.includes(secret), secret).toBe(false);
    }
    const { resources } = JSON.parse(state).deployment;
    const objects = resources.filter(({ custom, urn }) => custom && urn.includes(":Addon$"));
    expect(objects).toHaveLength(6);
    // So destroy needs no API.
    for (const { deletedWith } of objects) expect(deletedWith).toMatch(/::cluster\/objects$/);
  });

  test("removing add-ons deletes their objects but the CRD, and renaming one deletes none", async () => {
    const { uid } = (await stack.get("namespace", "shop")).metadata;
    const { addons } = stack.settings;
    addons.store = addons.shop;
    delete addons.shop;
    delete addons.widgets;
    delete addons.greeter;
    delete stack.settings.addonSecrets;
    await stack.up();

    expect((await stack.get("namespace", "shop")).metadata.uid).toBe(uid);
    const removed = ["pod/greeter", "configmap/greeter", "secret/login", "widget/first"];
    expect(await stack.kubectl("get", ...removed, inShop, "--ignore-not-found")).toBe("");
    await stack.kubectl("delete", "crd/widgets.lab.example");
  });
}
