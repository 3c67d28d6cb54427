import { expect } from "vitest";
import { spawnOnHostNetwork } from "../../../lab/index.ts";
import { serviceFor, webPod } from "./cluster.ts";
import { startLoadClient } from "./load-process.ts";

const requestsPerSecond = 20;
const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "load" } };
const metadata = { name: "web", namespace: "load" };
const selector = { matchLabels: { app: "web" } };

function deployment() {
  const pod = webPod("web");
  // As process 1, httpd would ignore SIGTERM.
  const serve = `mkdir -p /www; echo web >/www/index.html; trap 'exit 0' TERM; httpd -f -p 8080 -h /www & wait $!`;
  const container = {
    ...pod.spec.containers[0],
    command: ["sh", "-c", serve],
    // Without a request, it would get almost no processor time on a busy control-plane node.
    resources: { requests: { cpu: "100m" } },
    // It goes on serving until every kube-proxy has dropped it.
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
  };
  const apart = { labelSelector: selector, topologyKey: "kubernetes.io/hostname" };
  const spec = {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
    tolerations: [{ key: "node-role.kubernetes.io/control-plane", operator: "Exists" }],
    containers: [container],
  };
  const template = { metadata: { labels: selector.matchLabels }, spec };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { replicas: 2, selector, template },
  };
}

/** A Service that should answer throughout the drain of any one node. */
export async function startLoadTarget(stack) {
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata,
    spec: { minAvailable: 1, selector },
  };
  await stack.apply(namespace, deployment(), { ...serviceFor("web"), metadata }, budget);
  const bothReady = "--for=jsonpath={.status.readyReplicas}=2";
  await stack.kubectl("wait", "deployment/web", "--namespace=load", bothReady, "--timeout=180s");
}

async function serviceOption(stack) {
  const named = "--field-selector=metadata.name=web";
  const [service] = (await stack.get("services", "--namespace=load", named)).items;
  if (!service) return [];
  const { clusterIP } = service.spec;
  return ["--service", `http://${clusterIP.includes(":") ? `[${clusterIP}]` : clusterIP}/`];
}

const summaryOf = (label, report) =>
  `${label}: ${report.seconds.toFixed(0)} s, ${report.requests} API and ` +
  `${report.serviceRequests} Service requests, ${report.failures.length} failed, ` +
  `${report.retried} retried, ${report.resent} resent, slowest API request ` +
  `${report.slowestMs} ms, slowest Service request ${report.slowestServiceMs} ms`;

function expectUndisturbed(label, { seconds, requests, failures, lostWrites, missedEvents }) {
  const first = failures
    .slice(0, 20)
    .map(({ at, kind, error }) => `${new Date(at).toISOString()} ${kind}: ${error}`);
  expect(
    { failed: failures.length, lostWrites, missedEvents },
    [label, ...first, ""].join("\n"),
  ).toEqual({ failed: 0, lostWrites: 0, missedEvents: 0 });
  expect(requests, `${label}: the client fell behind`).toBeGreaterThanOrEqual(
    Math.floor(0.9 * requestsPerSecond * seconds),
  );
}

/** Starts a client on `host`. Returns the function that stops it and gives its report. */
export async function startLoad(stack, host, options = []) {
  await stack.apply(namespace);
  const args = [stack.kubeconfig, ...(await serviceOption(stack)), ...options];
  return startLoadClient(args, (argv) => spawnOnHostNetwork(stack.lab, host, argv));
}

/** Expects that a client on `host` notices nothing of `action`, which must not reboot that host. */
export async function underLoad(stack, label, host, action) {
  const stop = await startLoad(stack, host);
  const finish = async () => {
    const report = await stop();
    console.log(summaryOf(label, report));
    return report;
  };

  let result;
  try {
    result = await action();
  } catch (error) {
    // The action's error is the one to show.
    await finish().catch(console.error);
    throw error;
  }
  expectUndisturbed(label, await finish());
  return result;
}
