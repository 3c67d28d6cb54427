// A kubectl for the trials of workloads, over a cluster in the file `cluster.json`. Controllers and
// kubelets act at once, and what a pod does follows from the name of its image.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const cluster = JSON.parse(readFileSync("cluster.json", "utf8"));
const words = process.argv.slice(2);
const line = words.join(" ");
const after = (word: string) => words[words.indexOf(word) + 1];
const note = (text: string) => appendFileSync("calls", `${text}\n`);
const condition = (type: string, isTrue: boolean) => ({ type, status: isTrue ? "True" : "False" });
const imageOf = ({ spec }) => spec.containers[0].image;

const fieldsOf = (value) =>
  typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [`f:${key}`, fieldsOf(each)]))
    : {};

function statusOf(image: string, isGated: boolean) {
  const running = { running: {} };
  const broken = {
    crashing: { restartCount: 2, state: { terminated: { exitCode: 1, reason: "Error" } } },
    missing: { state: { waiting: { reason: "ErrImagePull", message: "not found" } } },
    unready: { state: running },
  }[image];
  return {
    phase: "Running",
    // The fake DNS server tells pods apart by this.
    podIP: image,
    conditions: [condition("Ready", !broken && !isGated)],
    containerStatuses: [
      { name: "main", restartCount: 0, ready: !broken, state: running, ...broken },
    ],
  };
}

function startPod(owner: string, template, nodeName: string) {
  const image = imageOf(template);
  const name = `${owner}-${++cluster.serial}`;
  const labels = { ...template.metadata.labels, "controller-revision-hash": image };
  const actual = cluster.brokenOn?.[`${image} ${nodeName}`] ?? image;
  const status = statusOf(actual, template.spec.readinessGates !== undefined);
  cluster.pods.push({ owner, image, metadata: { name, labels }, spec: { nodeName }, status });
  return name;
}

const isReady = (pod) => pod.status.conditions[0].status === "True";
const podsOf = (owner: string) => cluster.pods.filter((pod) => pod.owner === owner);
const removePods = (test) => (cluster.pods = cluster.pods.filter((pod) => !test(pod)));

function reconcile({ kind, metadata: { name }, spec }) {
  const image = imageOf(spec.template);
  if (kind === "DaemonSet") {
    for (const node of Object.keys(cluster.nodes)) {
      if (!podsOf(name).some((pod) => pod.spec.nodeName === node))
        startPod(name, spec.template, node);
    }
    return;
  }
  const isNew = (pod) => pod.owner === name && pod.image === image;
  if (!cluster.pods.some(isNew)) startPod(name, spec.template, "node-2");
  if (cluster.pods.some((pod) => isNew(pod) && isReady(pod))) {
    removePods((pod) => pod.owner === name && !isNew(pod));
  }
}

function liveOf(manifest) {
  const pods = podsOf(manifest.metadata.name);
  const entry = {
    manager: "pulumi-kubernetes-1a2b",
    operation: "Apply",
    fieldsV1: fieldsOf(manifest),
  };
  return {
    ...manifest,
    metadata: { ...manifest.metadata, generation: 1, managedFields: [entry] },
    status: {
      observedGeneration: 1,
      replicas: pods.length,
      updatedReplicas: pods.filter(({ image }) => image === imageOf(manifest.spec.template)).length,
      availableReplicas: pods.filter(isReady).length,
    },
  };
}

function apply() {
  const text = readFileSync(0, "utf8");
  if (!line.includes("--field-manager")) return void note("grant rights");
  const manifest = JSON.parse(text);
  if (line.includes("--dry-run")) return liveOf(manifest);
  const { kind, metadata, spec } = manifest;
  const id = `${kind.toLowerCase()}/${metadata.name}`;
  if (imageOf(cluster.objects[id].spec.template) !== imageOf(spec.template)) {
    note(`${after("--field-manager")} sets ${metadata.name} to ${imageOf(spec.template)}`);
  }
  cluster.objects[id] = manifest;
  return undefined;
}

function listPods() {
  const query = new URL(after("--raw"), "http://api").searchParams;
  const labels = String(query.get("labelSelector")).split(",");
  const node = query.get("fieldSelector")?.split("=")[1];
  return cluster.pods
    .filter((pod) => !node || pod.spec.nodeName === node)
    .filter(({ metadata }) =>
      labels
        .map((label) => label.split("="))
        .every(([key, value]) => metadata.labels[key] === value),
    );
}

const podNamed = (path: string) =>
  cluster.pods.find(({ metadata }) => path.endsWith(`/${metadata.name}`));

function answer() {
  const proxy = cluster.objects["daemonset/kube-proxy"];
  if (words.includes("apply")) return apply();
  if (words.includes("logs")) {
    return podNamed(`/${after("logs")}`).image === "missing" ? undefined : "its last words";
  }
  if (words.includes("port-forward")) {
    const { spec } = podNamed(words.at(-2));
    return cluster.noTunnel ? undefined : `Forwarding from ${spec.nodeName}:1 -> 10249`;
  }
  if (line.includes("delete --raw")) {
    const pod = podNamed(after("--raw"));
    note(`delete ${pod.image} on ${pod.spec.nodeName}`);
    return void removePods((each) => each === pod);
  }
  if (line.includes("delete pods")) {
    const isTrial = ({ owner }) => owner === "trial";
    if (!words.includes("--wait=false")) return void removePods(isTrial);
    for (const { metadata } of cluster.pods.filter(isTrial)) metadata.deletionTimestamp = "now";
    return undefined;
  }
  if (/(create|delete) service/.test(line))
    return void appendFileSync("service-changes", "change\n");
  if (words.includes("create"))
    return `pod/${startPod("trial", JSON.parse(readFileSync(0, "utf8")), "node-2")}`;
  if (line.includes("/pods?")) return { items: listPods() };
  if (line.includes("/controllerrevisions")) {
    const labels = { "controller-revision-hash": imageOf(proxy.spec.template) };
    return { items: [{ revision: 1, metadata: { labels } }] };
  }
  if (line.includes("/daemonsets/")) return liveOf(proxy);
  if (line.includes("metrics.k8s.io")) {
    return { items: podsOf("metrics-server").filter(({ image }) => image !== "idle") };
  }
  if (line.includes("nodes")) {
    const items = Object.entries(cluster.nodes)
      .filter(([name]) => !line.includes("metadata.name=") || line.includes(`=${name} `))
      .map(([name, status]) => ({
        metadata: { name },
        status: { conditions: [{ type: "Ready", status }] },
      }));
    return { items };
  }
  if (after("get") === "services") {
    const ports = [{ protocol: "TCP", nodePort: 30080 }];
    const api = {
      metadata: { namespace: "default", name: "kubernetes" },
      spec: { clusterIP: "service" },
    };
    return { items: [api, { metadata: {}, spec: { ports } }] };
  }
  if (after("get") === "events") return { items: [] };
  if (after("get").startsWith("serviceaccount/")) return after("get");
  if (after("get").startsWith("pod/")) return podNamed(after("get"));
  return cluster.objects[after("get")] && liveOf(cluster.objects[after("get")]);
}

Object.values(cluster.objects).forEach(reconcile);
const result = answer();
Object.values(cluster.objects).forEach(reconcile);
// Readers run side by side.
if (!/ (get|logs|port-forward) /.test(` ${line}`) || line.includes("--show-managed-fields")) {
  writeFileSync("cluster.json", JSON.stringify(cluster));
}
if (result !== undefined) console.log(typeof result === "string" ? result : JSON.stringify(result));
