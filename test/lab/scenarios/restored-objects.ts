import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toYaml } from "../../../components/spec/index.ts";
import { backUp } from "./restore.ts";

const inDefault = "--namespace=default";
const apiGroup = "rbac.authorization.k8s.io";
const binding = (name) => ({
  apiVersion: `${apiGroup}/v1`,
  kind: "ClusterRoleBinding",
  metadata: { name },
  roleRef: { apiGroup, kind: "ClusterRole", name: "view" },
  subjects: [{ apiGroup, kind: "User", name }],
});

// No pod is needed to show whose fields it has.
const template = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: ledger }
spec:
  replicas: 0
  selector: { matchLabels: { app: ledger } }
  template:
    metadata: { labels: { app: ledger } }
    spec:
      containers:
        - name: main
          image: docker.io/library/busybox:1.37.0
          args: [{{ .Values.word }}]
          env: [{ name: {{ .Values.word }}, value: set }]
`;

/** Needs cp-1 and worker-1. It takes five runs, of which one is a restore. */
export function objectsAfterRestore(stack) {
  test("a restore ends with the objects that the stack file describes, in one up", async () => {
    const folder = join(stack.folder, "ledger");
    mkdirSync(join(folder, "templates"), { recursive: true });
    const chart = { apiVersion: "v2", name: "ledger", version: "1.0.0" };
    writeFileSync(join(folder, "Chart.yaml"), toYaml(chart));
    writeFileSync(join(folder, "templates/ledger.yaml"), template);
    const ledger = (word) => ({
      wait: false,
      chart: { folder, namespace: "default", values: { word } },
    });
    const { addons = {}, restore } = stack.settings;

    const access = { objects: [binding("former-colleague")] };
    stack.settings.addons = { ...addons, ledger: ledger("before"), access };
    await stack.up();
    await stack.apply(binding("made-by-hand"));
    const file = await backUp(stack, "objects.db");
    stack.settings.addons = { ...addons, ledger: ledger("after") };
    await stack.up();
    stack.settings.addons = addons;
    await stack.up();

    stack.settings.addons = { ...addons, ledger: ledger("after") };
    stack.settings.restore = { requestedAt: "objects", file };
    await stack.up();
    const { metadata, spec } = await stack.get(
      "deployment",
      "ledger",
      inDefault,
      "--show-managed-fields",
    );
    const { args, env } = spec.template.spec.containers[0];
    expect([args, env]).toEqual([["after"], [{ name: "after", value: "set" }]]);
    expect(metadata.managedFields.filter(({ operation }) => operation === "Apply")).toHaveLength(1);
    const bindings = await stack.kubectl("get", "clusterrolebindings", "--output=name");
    expect(bindings).toContain("made-by-hand");
    expect(bindings).not.toContain("former-colleague");
    await stack.expectNothingToDo();

    await stack.kubectl("delete", "clusterrolebinding", "made-by-hand");
    Object.assign(stack.settings, { addons, restore });
    await stack.up();
  });
}
