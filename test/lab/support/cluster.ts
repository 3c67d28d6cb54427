import { expect, vi } from "vitest";

export const eventually = (check, seconds = 180) =>
  vi.waitFor(check, { timeout: seconds * 1000, interval: 1000 });

export const nodeNames = ({ settings: { nodes } }) =>
  Object.keys(nodes)
    .filter((name) => !nodes[name].lost)
    .sort();
export const controlPlaneNames = (stack) =>
  nodeNames(stack).filter((name) => stack.settings.nodes[name].role === "control-plane");

/** Entries of `nodes`: cp-1 at 10.77.0.11, worker-1 at 10.77.0.21, and so on. */
export function labNodes(...names) {
  const entry = (name) =>
    name.startsWith("cp-")
      ? { address: `10.77.0.1${name.at(-1)}`, role: "control-plane" }
      : { address: `10.77.0.2${name.at(-1)}` };
  return Object.fromEntries(names.map((name) => [name, entry(name)]));
}

export async function cordonedNodes(stack) {
  const { items } = await stack.get("nodes");
  return items.filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);
}

export const isReady = ({ status }) =>
  status.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;

export async function expectNodesReady(stack) {
  const { items } = await stack.get("nodes");
  expect(items.map((node) => [node.metadata.name, isReady(node)])).toEqual(
    nodeNames(stack).map((name) => [name, true]),
  );
}

const pki = "/etc/kubernetes/pki/etcd";
export const etcdctl = `etcdctl --endpoints https://127.0.0.1:2379 --cacert ${pki}/ca.crt --cert ${pki}/healthcheck-client.crt --key ${pki}/healthcheck-client.key`;

/** Every control-plane node is a voter of one etcd cluster. Returns that cluster's ID. */
export async function expectOneEtcdCluster(stack) {
  const names = controlPlaneNames(stack);
  const lists = await Promise.all(
    names.map((name) => stack.on(name, `${etcdctl} member list --write-out json`)),
  );
  for (const list of lists) {
    const voters = JSON.parse(list).members.map(({ name, isLearner }) => [name, !isLearner]);
    expect(voters.sort()).toEqual(names.map((name) => [name, true]));
  }
  // As text, since the ID does not fit a JavaScript number.
  const ids = new Set(lists.map((list) => /"cluster_id":(\d+)/.exec(list)[1]));
  expect(ids.size).toBe(1);
  return [...ids][0];
}

/** What identifies each running process of the cluster, by "HOST NAME". */
export async function processes(stack, hosts = nodeNames(stack)) {
  const perHost = hosts.map(async (host) => {
    const { containers } = JSON.parse(await stack.on(host, "crictl ps --output json"));
    const services = await stack.on(host, "systemctl show -P InvocationID containerd kubelet");
    const [containerd, kubelet] = services.split(/\s+/);
    const ids = Object.entries(Object.groupBy(containers, ({ metadata }) => metadata.name)).map(
      ([name, group]) => [name, String(group.map(({ id }) => id).sort())],
    );
    const all = [...ids, ["containerd", containerd], ["kubelet", kubelet]];
    return all.map(([name, id]) => [`${host} ${name}`, id]);
  });
  return Object.fromEntries((await Promise.all(perHost)).flat());
}

/** The processes that `change` replaced, started or ended. */
export async function restartedBy(stack, change, hosts = nodeNames(stack)) {
  const before = await processes(stack, hosts);
  await change();
  const after = await processes(stack, hosts);
  const names = Object.keys({ ...before, ...after });
  return names.filter((name) => before[name] !== after[name]).sort();
}

/** Serves its own name at `/`, and a megabyte at `/large`. Without `nodeName` it is scheduled. */
export function webPod(name, nodeName) {
  const serve = `mkdir -p /www; echo ${name} >/www/index.html; head -c 1000000 /dev/urandom >/www/large; echo serving; exec httpd -f -p 8080 -h /www`;
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, labels: { app: name } },
    spec: {
      nodeName,
      terminationGracePeriodSeconds: 0,
      containers: [
        {
          name: "web",
          image: "docker.io/library/busybox:1.37.0",
          command: ["sh", "-c", serve],
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1 },
        },
      ],
    },
  };
}

/** A `webPod` has no grace period, so it leaves the API before its container has ended. */
export async function deleteWebPods(stack, ...names) {
  await stack.kubectl("delete", "pod,service", ...names);
  const list = names.map((name) => `crictl ps --quiet --label io.kubernetes.pod.name=${name}`);
  for (const host of nodeNames(stack)) {
    await eventually(async () => expect(await stack.on(host, list.join("; "))).toBe(""));
  }
}

export const serviceFor = (name) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec: { selector: { app: name }, ports: [{ port: 80, targetPort: 8080 }] },
});

export async function startPods(stack, ...pods) {
  await stack.apply(...pods, ...pods.map(({ metadata }) => serviceFor(metadata.name)));
  await eventually(async () => {
    for (const { metadata } of pods)
      expect(isReady(await stack.get("pod", metadata.name))).toBe(true);
  });
}

export async function inPod(stack, pod, script) {
  return (await stack.kubectl("exec", pod, "--", "sh", "-c", script)).trim();
}

/** Through DNS, kube-proxy and the pod network. */
export function expectServiceAnswers(stack, { from, to }) {
  return eventually(async () => {
    expect(await inPod(stack, from, `wget -q -T 5 -O - http://${to}.default`)).toBe(to);
  });
}
