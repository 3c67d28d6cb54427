import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addDumpCommand } from "../../../cli/dump/command.ts";
import { fakeCluster } from "./fake-cluster.ts";
import { runCommand } from "./run-command.ts";

const dump = (...words: string[]) => runCommand(addDumpCommand, "dump", ...words);
const list = (...items: object[]) => JSON.stringify({ items });
const named = (kind: string, name: string, rest: object = {}) => ({
  kind,
  metadata: { name },
  ...rest,
});
const secrets = ["of-a-Secret", "of-the-stack", "of-a-variable"];

async function smallCluster() {
  const cluster = await fakeCluster("cp-1");
  const host = cluster.hosts["cp-1"];
  cluster.configure({}, { "other:word": { secret: true, value: "of-the-stack" } });
  cluster.operator.write("listing", "other:word  [secret]\n");
  const pod = named("Pod", "web", {
    spec: {
      nodeName: "cp-1",
      containers: [{ env: [{ name: "DB_PASSWORD", value: "of-a-variable" }] }],
    },
    status: {
      initContainerStatuses: [{ name: "unstarted", state: { waiting: {} } }],
      containerStatuses: [{ name: "app", state: { running: {} }, lastState: { terminated: {} } }],
    },
  });
  host.write("api/secrets", list({ data: { any: btoa("of-a-Secret") } }));
  host.write("api/cluster", list(named("Namespace", "kube-system"), named("Namespace", "shop")));
  host.write(
    "api/namespace",
    list(pod, named("ConfigMap", "menu", { data: { soup: "of-a-Secret" } })),
  );
  host.fake(
    "kubectl",
    `shift 4; case "$*" in
      'get secrets '*) cat "$ROOT/api/secrets" ;;
      'get nodes,'*) cat "$ROOT/api/cluster" ;;
      'get pods,'*) cat "$ROOT/api/namespace" ;;
      logs*) echo "$* é ${secrets.join(" ")}" ;;
      *) echo "$*" ;;
    esac`,
  );
  host.write("etc/kubernetes/manifests/etcd.yaml", "kind: Pod\nargs: [--password, hunter2]\n");
  host.write(`keelson/units/etcd/good/files${host.path("etc/kubernetes/manifests/etcd.yaml")}`);
  host.write("keelson/units/etcd/log", "first\nfact\tend\nlast\n");
  host.fake("journalctl", 'echo "$* of-the-stack"');
  host.fake(
    "crictl",
    'case "$*" in *name=etcd-cp-1) echo new; echo old ;; logs*) echo "$*" >&2 ;; esac',
  );
  return { ...cluster, host, folder: cluster.operator.path("dump") };
}

function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

test("writes state, manifests and logs to a private folder, without secrets", async () => {
  const { folder } = await smallCluster();
  const { status, stdout, stderr } = await dump("-n", "shop", "--lines", "2", "--output", folder);
  const files = filesIn(folder);
  expect(files).toEqual({
    "cluster/Namespace.yaml": expect.stringContaining("name: shop"),
    "cluster/node-events.txt": expect.stringContaining("involvedObject.kind=Node"),
    "cluster/nodes.txt": expect.stringContaining("get nodes"),
    "cluster/version.json": expect.stringContaining("/version"),
    "hosts/cp-1/containers.txt": "",
    "hosts/cp-1/journal/containerd.log": expect.stringContaining("--unit containerd"),
    "hosts/cp-1/journal/keelson.log": expect.stringContaining("--unit keelson-*"),
    "hosts/cp-1/journal/kubelet.log": expect.stringContaining("--lines 2 --unit kubelet"),
    "hosts/cp-1/manifests/etcd.yaml": expect.stringContaining("kind: Pod"),
    "hosts/cp-1/pods/etcd.log": "logs --timestamps --tail 2 new\n",
    "hosts/cp-1/pods/etcd.previous.log": "logs --timestamps --tail 2 old\n",
    "hosts/cp-1/units/etcd.log": "fact\tend\nlast\n",
    "namespaces/shop/ConfigMap.yaml": expect.stringContaining("soup:"),
    "namespaces/shop/Pod.yaml": expect.stringContaining("name: DB_PASSWORD"),
    "namespaces/shop/events.txt": expect.stringContaining("events --namespace shop"),
    "namespaces/shop/logs/web/app.log": expect.stringMatching(
      /shop web --container app --previous=false .* é/,
    ),
    "namespaces/shop/logs/web/app.previous.log": expect.stringContaining("app --previous=true"),
    "namespaces/shop/pods.txt": expect.stringContaining("get pods"),
    "summary.json": expect.stringContaining('"missing": []'),
  });
  for (const secret of [...secrets, "hunter2", btoa("of-a-Secret")]) {
    expect(JSON.stringify(files) + stderr).not.toContain(secret);
  }
  expect({ status, stdout }).toEqual({ status: 0, stdout: `${folder}\n` });
  expect(stderr).toContain("Read 2 of 2 logs.");
  expect([folder, `${folder}/summary.json`].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
});

test("with the API down, prints what the hosts have, and exits 2", async () => {
  const { host } = await smallCluster();
  host.fake("kubectl", "exit 1");
  host.fake("journalctl", "echo cannot read of-the-stack >&2; exit 1");
  const { status, stdout, stderr } = await dump();
  expect(stdout).toContain("==> hosts/cp-1/pods/etcd.log <==\nlogs --timestamps --tail 2000 new\n");
  expect(stdout).toMatch(/==> summary.json <==.*the API answered on no control-plane host/s);
  expect(stderr).toContain("Missing hosts/cp-1/journal/kubelet.log: cannot read [secret]");
  expect(status).toBe(2);
});

test("leaves out ConfigMaps and workloads' logs if it cannot learn the Secrets", async () => {
  const { host } = await smallCluster();
  host.remove("api/secrets");
  const { status, stdout } = await dump("--all-namespaces", "--json");
  expect(stdout).not.toContain("of-a-Secret");
  expect(JSON.parse(stdout)).toMatchObject({
    files: { "namespaces/shop/Pod.yaml": expect.stringContaining("name: web") },
    namespaces: ["kube-system", "shop"],
    missing: [expect.stringContaining("Secrets could not be listed")],
  });
  expect(status).toBe(2);
});

test("does not wait for the logs of a node that has fallen silent", async () => {
  const { host } = await smallCluster();
  const conditions = [{ type: "Ready", status: "Unknown" }];
  host.write("api/cluster", list(named("Node", "cp-1", { status: { conditions } })));
  const { stdout } = await dump();
  expect(stdout).toContain("logs of the pods on cp-1: its kubelet has stopped reporting.");
  expect(stdout).not.toContain("app.log");
});

test.each([
  [["-n", "shop,shpo"], "the cluster has no shpo. It has kube-system, shop."],
  [["-n", "Shop;"], "Give names in lower case"],
  [["-n", "shop", "-A"], "cannot be used with"],
  [["--lines", "0"], "Give a number from 1"],
  [["--node", "cp-9"], '"cp-9" is not a living node'],
  [["--output", "."], "exists, and is never added to"],
])("refuses %j, and writes nothing", async (words, message) => {
  const { folder } = await smallCluster();
  await expect(dump("--output", folder, ...words)).rejects.toThrow(message);
  expect(existsSync(folder)).toBe(false);
});

test("takes nothing from another stack's host", async () => {
  const { host, folder } = await smallCluster();
  host.write("keelson/claim", "theirs/cp-1\n");
  await expect(dump("--output", folder)).rejects.toThrow("Nothing could be collected");
  expect(existsSync(folder)).toBe(false);
});
