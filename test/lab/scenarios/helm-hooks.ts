import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toYaml } from "../../../components/spec/index.ts";
import { succeeded } from "../support/stack.ts";

const token = "hook-secret-9b27e4";
const inDefault = "--namespace=default";

const job = (name, annotations, script) => `
---
apiVersion: batch/v1
kind: Job
metadata: { name: hooked-${name}, annotations: ${JSON.stringify(annotations)} }
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: main
          image: docker.io/library/busybox:1.37.0
          command: [sh, -ec, '${script}']
          envFrom: [{ secretRef: { name: hooked-key } }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
`;

// No pod starts without the Secret, which only its weight puts ahead of the first Job.
const template = [
  `{{- $old := lookup "v1" "Secret" .Release.Namespace "hooked-key" }}
apiVersion: v1
kind: Secret
metadata:
  name: hooked-key
  annotations: { helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1" }
data: { key: {{ if $old }}{{ $old.data.key }}{{ else }}{{ randAlphaNum 16 | b64enc }}{{ end }} }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: hooked }
data: { release: {{ .Values.release | quote }} }`,
  job(
    "before",
    { "helm.sh/hook": "pre-install,pre-upgrade" },
    'echo "upgrade={{ .Release.IsUpgrade }} token={{ .Values.token }} key=$key"; exit {{ .Values.exit }}',
  ),
  job(
    "after",
    {
      "helm.sh/hook": "post-install,post-upgrade",
      "helm.sh/hook-delete-policy": "hook-succeeded",
      "helm.sh/hook-output-log-policy": "hook-succeeded",
    },
    "echo after release {{ .Values.release }}",
  ),
  job("test", { "helm.sh/hook": "test" }, "exit 1"),
  job("uninstall", { "helm.sh/hook": "pre-delete" }, "echo uninstalled"),
].join("");

export function helmHooks(stack) {
  const chart = { values: { release: "one", exit: 0 } };
  const before = {};
  const get = (kind, name) => stack.get(kind, name, inDefault);
  const logOf = (name) => stack.kubectl("logs", `job/hooked-${name}`, inDefault);
  const jobs = async () =>
    (await stack.get("jobs", inDefault)).items
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.startsWith("hooked-"));
  let key;

  function install() {
    const { addons, addonSecrets } = before;
    stack.settings.addons = { ...addons, hooked: { timeout: "3m", chart } };
    stack.settings.addonSecrets = { ...addonSecrets, hooked: { values: { token } } };
  }

  function remove() {
    for (const section of ["addons", "addonSecrets"]) {
      if (before[section]) stack.settings[section] = before[section];
      else Reflect.deleteProperty(stack.settings, section);
    }
  }

  test("a chart's pre-install Job runs before its objects, and its post-install Job after them", async () => {
    chart.folder = join(stack.folder, "hooked");
    mkdirSync(join(chart.folder, "templates"), { recursive: true });
    const description = { apiVersion: "v2", name: "hooked", version: "1.0.0" };
    writeFileSync(join(chart.folder, "Chart.yaml"), toYaml(description));
    writeFileSync(join(chart.folder, "templates/all.yaml"), template);
    before.addons = stack.settings.addons;
    before.addonSecrets = stack.settings.addonSecrets;
    install();
    expect(await stack.up()).toContain("after release one");

    key = atob((await get("secret", "hooked-key")).data.key);
    expect(await logOf("before")).toBe(`upgrade=false token=${token} key=${key}\n`);
    const ended = (await get("job", "hooked-before")).status.completionTime;
    const made = (await get("configmap", "hooked")).metadata.creationTimestamp;
    expect(Date.parse(ended)).toBeLessThanOrEqual(Date.parse(made));
    expect(await jobs()).toEqual(["hooked-before"]);
    await stack.expectNothingToDo();
  });

  test("a pre-upgrade Job that fails stops the run with its log, and shows no secret", async () => {
    chart.values = { release: "two", exit: 3 };
    expect(await stack.preview()).toMatch(
      /pre-upgrade Secret default\/hooked-key\s+pre-upgrade Job default\/hooked-before/,
    );
    const output = await stack.failingUp();
    expect(output).toContain("pre-upgrade hooks stopped: Job default/hooked-before failed");
    expect(output).toContain("upgrade=true token=[secret] key=[secret]");
    expect((await get("configmap", "hooked")).data.release).toBe("one");

    // The transcript takes in the exported state too.
    succeeded(await stack.pulumi("stack", "export"));
    for (const secret of [token, key])
      expect(stack.transcript.includes(secret), secret).toBe(false);
  });

  test("a chart with a pre-delete hook cannot be removed without a word on it", async () => {
    remove();
    const { code, output } = await stack.pulumi("preview");
    install();
    expect(code, output).not.toBe(0);
    expect(output).toContain(
      "pre-delete hooks, which may delete data: Job default/hooked-uninstall",
    );
  });

  test("the next run tries the hook again, and what it looks up stays", async () => {
    chart.values.exit = 0;
    chart.runPreDeleteHooks = true;
    expect(await stack.up()).toContain("after release two");
    expect(await logOf("before")).toBe(`upgrade=true token=${token} key=${key}\n`);
    expect((await get("configmap", "hooked")).data.release).toBe("two");
  });

  test("once asked for, the pre-delete hook runs when the chart is removed", async () => {
    remove();
    await stack.up();
    expect(await logOf("uninstall")).toBe("uninstalled\n");
    const gone = (...args) => stack.kubectl("get", ...args, "--ignore-not-found");
    expect(await gone("configmap/hooked", inDefault)).toBe("");
    expect(await gone("secret/keelson.chart.default.hooked", "--namespace=kube-system")).toBe("");
    const left = ["job/hooked-before", "job/hooked-uninstall", "secret/hooked-key"];
    await stack.kubectl("delete", ...left, inDefault);
  });
}
