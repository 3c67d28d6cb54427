import { describe, expect, test } from "vitest";
import { renderMetricsServer } from "../../../components/cluster-services/metrics-server/render.ts";
import { renderVpa } from "../../../components/cluster-services/vpa/render.ts";
import { autoscalerSchema } from "../../../components/cluster-services/vpa/schemas.ts";
import { renderNetworkPolicies } from "../../../components/workload/network-policies.ts";
import { renderWorkload } from "../../../components/workload/render.ts";
import { imageItems } from "../../../lab/toolchain/images.ts";
import { editNode, nodeMap, specOf } from "../../fixtures/specs.ts";

const tls = { caBundle: "bundle", checksum: "sum", secretData: {} };

function render(vpa = {}, changes = {}) {
  const spec = specOf({ vpa: { enabled: true, ...vpa }, ...changes });
  const { workloads, webhook } = renderVpa(spec, tls);
  const { workload, apiService } = renderMetricsServer(spec, tls);
  const all = [...workloads, workload].map((each) => renderWorkload(spec, each));
  const policies = [
    ...renderNetworkPolicies(spec, "vpa", workloads).values(),
    ...renderNetworkPolicies(spec, "metrics-server", [workload]).values(),
  ];
  const [recommender, updater, admission, metrics] = all;
  return { all, recommender, updater, admission, metrics, policies, webhook, apiService };
}

const podOf = ({ deployment }) => deployment.spec.template;
const argsOf = (objects) => podOf(objects).spec.containers[0].args;
const { all, recommender, updater, admission, metrics, policies, webhook, apiService } = render();

test.each([
  ["evictAfterOOMThreshold", "5m", "updater", "--evict-after-oom-threshold=300s"],
  ["evictionRateBurst", 3, "updater", "--eviction-rate-burst=3"],
  ["evictionRateLimit", 0.5, "updater", "--eviction-rate-limit=0.5"],
  ["evictionTolerance", 0.2, "updater", "--eviction-tolerance=0.2"],
  ["updaterInterval", "2m", "updater", "--updater-interval=120s"],
  ["minReplicas", 1, "updater", "--min-replicas=1"],
  ["recommendationMarginFraction", 0.3, "recommender", "--recommendation-margin-fraction=0.3"],
  ["recommenderInterval", "30s", "recommender", "--recommender-interval=30s"],
  ["minCpu", "5m", "recommender", "--pod-recommendation-min-cpu-millicores=5"],
  ["minMemory", "1Gi", "recommender", "--pod-recommendation-min-memory-mb=1024"],
])("%s: %j changes one flag of the %s", (key, value, program, flag) => {
  const base = { evictionRateLimit: 1 };
  const [before, after] = [render(base), render({ ...base, [key]: value })];
  expect(argsOf(after[program])).toContain(flag);
  const earlier = before.all.flatMap(argsOf);
  expect(after.all.flatMap(argsOf).filter((arg) => !earlier.includes(arg))).toEqual([flag]);
});

test("several replicas elect a leader, on a lease that they may hold, and get a budget", () => {
  const several = render({ replicas: { recommender: 2, updater: 3 } });
  expect(several.all.map(({ deployment }) => deployment.spec.replicas)).toEqual([2, 3, 1, 1]);
  for (const objects of [several.recommender, several.updater]) {
    const [lease] = objects.role.rules.find(({ verbs }) => verbs.includes("update")).resourceNames;
    expect(argsOf(objects)).toContain("--leader-elect=true");
    expect(argsOf(objects)).toContain(`--leader-elect-resource-name=${lease}`);
    expect(objects.disruptionBudget.spec.maxUnavailable).toBe(1);
  }
  expect(argsOf(updater)).toContain("--leader-elect=false");
  expect(updater.disruptionBudget).toBeUndefined();
});

test("the webhook fails open, soon, and skips the namespaces that the programs ignore", () => {
  const [hook] = webhook.webhooks;
  expect(hook).toMatchObject({ failurePolicy: "Ignore", timeoutSeconds: 5 });
  const [{ operator, values }] = hook.namespaceSelector.matchExpressions;
  expect([operator, values]).toEqual(["NotIn", expect.arrayContaining(["kube-system"])]);
  for (const objects of [recommender, updater, admission]) {
    expect(argsOf(objects)).toContain(`--ignored-vpa-object-namespaces=${values.join(",")}`);
  }
  expect(argsOf(admission)).toContain("--register-webhook=false");
});

test.each([
  ["port", admission, webhook.webhooks[0].clientConfig],
  ["secure-port", metrics, apiService.spec],
])("API servers reach the program's --%s, and verify it", (flag, objects, client) => {
  const { metadata, spec } = objects.endpoint.service;
  const [{ port, targetPort }] = spec.ports;
  expect(client.service).toEqual({ name: metadata.name, namespace: metadata.namespace, port });
  expect(client.caBundle).toBe("bundle");
  expect(podOf(objects).metadata.labels).toMatchObject(spec.selector);
  expect(argsOf(objects)).toContain(`--${flag}=${targetPort}`);
  expect(JSON.stringify([objects, client])).not.toMatch(/insecure/i);
});

test("only the updater may change pods, and nothing may read Secrets or edit webhooks", () => {
  const holders = (pattern, isVerb = () => true) =>
    all
      .filter(({ clusterRole, role }) =>
        [...clusterRole.rules, ...role.rules].some(
          ({ resources, verbs }) =>
            resources.some((each) => pattern.test(each)) && verbs.some(isVerb),
        ),
      )
      .map(({ serviceAccount }) => serviceAccount.metadata.name);
  expect(holders(/^pods/, (verb) => !/get|list|watch/.test(verb))).toEqual(["vpa-updater"]);
  expect(holders(/^(\*|secrets|nodes\/proxy|.*webhook.*)$/)).toEqual([]);
});

test("every pod is restricted, and finds a home on a lone node that its user has tainted", () => {
  const lone = editNode("cp-1", { taints: ["mine=yes:NoSchedule"] }, nodeMap(1, 0));
  for (const { spec } of render({}, lone).all.map(podOf)) {
    expect(spec.tolerations).toContainEqual({ key: "mine", operator: "Exists" });
    expect(spec.securityContext).toMatchObject({ runAsNonRoot: true, seccompProfile: {} });
    expect(spec.containers[0].securityContext).toEqual({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    });
  }
});

describe("NetworkPolicies", () => {
  const rulesFor = (objects, direction) => {
    const { labels } = podOf(objects).metadata;
    return policies
      .filter(({ spec }) =>
        Object.entries(spec.podSelector.matchLabels).every(([key, value]) => labels[key] === value),
      )
      .flatMap(({ spec }) => spec[direction] ?? []);
  };
  const portsOf = (rules) => [
    ...new Set(rules.flatMap(({ ports }) => ports.map(({ port }) => port))),
  ];

  test.each([
    ["recommender", recommender, [53, 443, 6443], []],
    ["updater", updater, [53, 443, 6443], []],
    ["admission controller", admission, [53, 443, 6443], [8000]],
    ["metrics-server", metrics, [53, 443, 6443, 10250], [10250]],
  ])("open only the ports that the %s needs", (_, objects, egress, ingress) => {
    expect(portsOf(rulesFor(objects, "egress"))).toEqual(egress);
    expect(portsOf(rulesFor(objects, "ingress"))).toEqual(ingress);
  });

  test("isolate both ways, and do not guess an API server's source address", () => {
    for (const { spec } of policies) expect(spec.policyTypes).toEqual(["Ingress", "Egress"]);
    expect(rulesFor(admission, "ingress")).toEqual([{ ports: [{ protocol: "TCP", port: 8000 }] }]);
  });
});

test("the CRD takes quantities, and no other text", () => {
  const { containerPolicies } =
    autoscalerSchema.properties.spec.properties.resourcePolicy.properties;
  const pattern = RegExp(
    containerPolicies.items.properties.minAllowed.additionalProperties.pattern,
  );
  const written = ["100m", "1.5Gi", ".5", "1e3", "2k", "", "1GB", "1 Gi", "-1", "1K", "Mi"];
  expect(written.filter((each) => pattern.test(each))).toEqual(written.slice(0, 5));
});

test("the lab builds these images only for a stack that runs them", () => {
  const built = (changes) =>
    imageItems(specOf(changes)).flatMap(({ name }) => /^(vpa|metrics)/.exec(name)?.[0] ?? []);
  expect(built({})).toEqual([]);
  expect(built({ metricsServer: { enabled: true } })).toEqual(["metrics"]);
  expect(built({ vpa: { enabled: true } })).toEqual(["metrics", "vpa", "vpa", "vpa"]);
});
