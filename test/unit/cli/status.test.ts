import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { addStatusCommand } from "../../../cli/status/command.ts";
import { newKey } from "../../contract/ssh-server.ts";
import { adminBinding, discovery, stateOf } from "../../fixtures/api-objects.ts";
import type { FakeHost } from "../../fixtures/hosts/fake-host.ts";
import { fakeCluster } from "./fake-cluster.ts";
import { runCommand } from "./run-command.ts";

const status = (...words: string[]) => runCommand(addStatusCommand, "status", ...words);
const inDays = (days: number) => Math.floor(Date.now() / 1000) + days * 86_400 + 3600;
const etcdctl = "usr/local/libexec/keelson/etcdctl";
const everywhere = ["runtime", "kubelet", "balancer"];
const programs = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

const container = (pod: string, attempt: number, seconds: number) => ({
  metadata: { name: "main", attempt },
  createdAt: `${seconds}000000000`,
  labels: { "io.kubernetes.pod.name": pod },
});
const apiNode = (name: string) => ({
  metadata: { name },
  spec: {},
  status: {
    nodeInfo: { kubeletVersion: "v1.34.3" },
    conditions: [
      { type: "Ready", status: "True" },
      { type: "DiskPressure", status: "False" },
    ],
  },
});

function install(host: FakeHost, units: string[]) {
  for (const unit of units) {
    for (const file of ["good/digest", "good/index", "history"])
      host.write(`keelson/units/${unit}/${file}`);
  }
  host.write("containers", '{"containers":[]}');
  host.fake("crictl", 'cat "$ROOT/containers"');
  host.fake("systemctl", '[ "$1" = show ] && echo 0');
}

function setEtcd(host: FakeHost, more = "") {
  // As etcdctl prints them, with IDs that no JSON number holds exactly.
  const own = `[{"Status":{"header":{"member_id":17237436991929493444},"dbSize":4194304,"dbSizeInUse":1048576,"leader":17237436991929493444${more}}}]`;
  const list =
    '{"members":[{"ID":9372538179322589801,"name":"cp-0"},{"ID":17237436991929493444,"name":"cp-1"}]}';
  const script = `case "$*" in *'endpoint status'*) echo '${own}' ;; *) echo '${list}' ;; esac`;
  host.write(etcdctl, `#!/bin/sh\n${script}`, 0o755);
}

async function healthyCluster() {
  const cluster = await fakeCluster("cp-1", "worker-1");
  const { "cp-1": cp, "worker-1": worker } = cluster.hosts;
  install(cp, [...everywhere, ...programs]);
  install(worker, everywhere);
  cp.settle("etcd", { DRIVER: "etcd/member.sh" });
  // The survey runs a Unit's health check under `timeout`.
  cp.fake(
    "timeout",
    "printf 'fact\\tetcd-member\\tcp-1\\thttps://192.0.2.11:2380\\tready\\nfact\\tversion\\tetcd\\t3.6.14\\n'",
  );
  setEtcd(cp);
  cp.write("nodes", JSON.stringify({ items: [apiNode("cp-1"), apiNode("worker-1")] }));
  cp.write("pods", '{"items":[]}');
  cp.fake("kubectl", 'for last; do :; done; cat "$ROOT/${last##*/}"');
  const ends = `/etc/kubernetes/pki/ca.crt ${inDays(3000)}\n/etc/kubernetes/pki/kubelet.crt ${inDays(300)}\n`;
  cp.write("keelson/units/kubelet/good/expiries", ends);
  cp.write("backups/snapshots/20260101T060000Z-scheduled.db");
  cluster.operator.write("preview.json", '{"steps":[{"op":"same","urn":"a::b::c::keelson-prod"}]}');
  return { ...cluster, cp, worker };
}

test("gives a healthy cluster's figures, and exits 0", async () => {
  const { cp, worker, operator } = await healthyCluster();
  const containers = [
    container("dns", 1, 100),
    container("dns", 2, 200),
    container("renewed", 7, 100),
    container("renewed", 0, 200),
  ];
  cp.write("containers", JSON.stringify({ containers }));
  worker.fake(
    "systemctl",
    'case "$*" in show*kubelet) echo 3 ;; show*) echo 0 ;; *) exit 1 ;; esac',
  );
  const { status: code, stdout } = await status("--json", "--stack", "prod");
  expect(JSON.parse(stdout)).toMatchObject({
    attention: [],
    api: "up",
    nodes: [
      {
        name: "cp-1",
        host: "ok",
        ready: true,
        versions: { kubelet: "1.34.3", etcd: "3.6.14" },
        restarts: [{ name: "dns/main", count: 2, at: "1970-01-01T00:03:20Z" }],
      },
      { name: "worker-1", restarts: [{ name: "kubelet", count: 3 }], drift: [] },
    ],
    etcd: {
      leader: "cp-1",
      members: [
        {
          name: "cp-1",
          state: "leader",
          sizeBytes: 4 << 20,
          usedBytes: 1 << 20,
          quotaBytes: 2 ** 31,
        },
      ],
    },
    lastSnapshot: { node: "cp-1", takenAt: "2026-01-01T06:00:00.000Z" },
    expiry: { certificate: { days: 300 }, authority: { days: 3000 } },
    pendingChanges: [],
  });
  expect(code).toBe(0);
  expect(operator.lines("calls").at(-1)).toBe(
    "preview --json --non-interactive --color=never --stack=prod",
  );
});

test("reads etcd and drift with the API down, and exits 2", async () => {
  const { cp, worker, operator } = await healthyCluster();
  cp.fake("kubectl", "echo refused >&2; exit 1");
  setEtcd(cp, ',"errors":["memberID:17237436991929493444 alarm:NOSPACE "]');
  worker.write("keelson/units/kubelet/swapping");
  const { status: code, stdout } = await status("--no-preview");
  expect(stdout).toMatch(/^cp-1 +leader +4Mi +1Mi +2048Mi$/m);
  expect(stdout).toMatch(/^API +down$/m);
  expect(stdout).toMatch(/^Pending changes +not checked$/m);
  expect(stdout).toContain("- worker-1: a change to kubelet was left unfinished. Run pulumi up");
  expect(stdout).toContain("- etcd has raised the alarm NOSPACE");
  expect(stdout).toContain("- the API does not answer");
  expect(code).toBe(2);
  expect(operator.read("calls")).not.toContain("preview");
});

test("names the pods that fail, and the changes that are pending", async () => {
  const { cp, operator } = await healthyCluster();
  const pod = (name: string, status: object) => ({
    metadata: { name },
    spec: {},
    status: { phase: "Running", ...status },
  });
  const inState = (state: object) => ({ containerStatuses: [{ restartCount: 1, state }] });
  const items = [
    pod("pulls", inState({ waiting: { reason: "ImagePullBackOff" } })),
    pod("crashed", inState({ terminated: { exitCode: 1 } })),
    pod("homeless", { conditions: [{ reason: "Unschedulable" }] }),
    pod("starts", inState({ waiting: { reason: "ContainerCreating" } })),
    pod("runs", inState({ running: {} })),
    pod("ended", { ...inState({ terminated: { exitCode: 1 } }), phase: "Failed" }),
  ];
  cp.write("pods", JSON.stringify({ items }));
  operator.write(
    "preview.json",
    '{"steps":[{"op":"update","urn":"urn:pulumi:p::k::t::cluster/cp-1/etcd"}]}',
  );
  const { attention, pendingChanges } = JSON.parse((await status("--json")).stdout);
  expect(attention.map(({ message }) => message.split(".")[0])).toEqual([
    "pod pulls is in ImagePullBackOff",
    "pod crashed is in CrashLoopBackOff",
    "pod homeless is in Unschedulable",
    "changes are pending",
  ]);
  expect(pendingChanges).toEqual([{ operation: "update", resource: "cluster/cp-1/etcd" }]);
});

test("names a worker that the preview sets aside", async () => {
  const { operator } = await healthyCluster();
  const message =
    "warning: The changes to these workers wait for a later pulumi up:\nnodes.worker-1: its clock.\n";
  operator.write(
    "preview.json",
    JSON.stringify({ diagnostics: [{ severity: "warning", message }] }),
  );
  expect(JSON.parse((await status("--json")).stdout).attention).toEqual([
    { topic: "pending", node: "worker-1", message: "its changes wait: its clock." },
  ]);
});

test("believes no host with another key or claim, and passes on the preview's refusal", async () => {
  const { cp, nodes, configure, operator, servers } = await healthyCluster();
  cp.write("keelson/claim", "theirs/cp-1\n");
  nodes["worker-1"].ssh.hostKey = newKey().public;
  configure();
  operator.write(
    "preview.json",
    '{"diagnostics":[{"severity":"error","message":"error: Refused.\\nnodes: no.\\n"}]}',
  );
  operator.write("preview.fails");
  const { status: code, stdout } = await status();
  expect(stdout).toContain("- cp-1: the host is another node, or another stack's.");
  expect(stdout).toContain("- worker-1: the host's SSH key is not the pinned one");
  expect(stdout).toContain("and so would pulumi up: Refused.\n  nodes: no.");
  expect(stdout).toMatch(/^Last snapshot +unknown$/m);
  expect(code).toBe(2);
  expect(servers[1].takeActivity().scripts).toEqual([]);
});

test("takes the state's word for a hibernating cluster whose hosts are off", async () => {
  const { configure, remember, servers } = await fakeCluster("cp-1");
  servers[0].stop();
  configure({ hibernated: true });
  expect(await status("--no-preview")).toMatchObject({ status: 2 });
  remember({ sleep: "{}" }, { certificateExpiry: new Date(inDays(5) * 1000) });
  const { status: code, stdout } = await status("--no-preview");
  expect(stdout).toMatch(/^API +stopped: the cluster hibernates$/m);
  expect(stdout).toMatch(/^Certificates +5 days left/m);
  expect(code).toBe(0);
});

test("names an API object that is gone, and never takes silence for health", async () => {
  const { cp, operator } = await healthyCluster();
  const state = JSON.parse(operator.read("stack.json"));
  state.deployment.resources.push(stateOf("cluster-admins", adminBinding));
  operator.write("stack.json", JSON.stringify(state));
  // The script only waits for the proxy's socket to appear, so a link to any socket will do.
  const socket = createServer().listen(cp.path("socket"));
  onTestFinished(() => void socket.close());
  cp.fake(
    "kubectl",
    `for last; do :; done
    if [ "$3" = proxy ]; then ln -s "$ROOT/socket" "$last"; exec sleep 60; fi
    cat "$ROOT/\${last##*/}"`,
  );
  const answer = (binding: string) =>
    cp.fake(
      "curl",
      `case "$*" in *cluster-admins) printf '${binding}' ;; *) printf '${JSON.stringify(discovery)}200' ;; esac`,
    );

  answer(`${JSON.stringify(adminBinding)}200`);
  expect(await status("--no-preview")).toMatchObject({ status: 0 });
  answer("{}404");
  const { status: code, stdout } = await status("--no-preview");
  expect(code).toBe(2);
  expect(stdout).toMatch(/^Drift +ClusterRoleBinding keelson:cluster-admins$/m);
  expect(stdout).toContain(
    "- ClusterRoleBinding keelson:cluster-admins was deleted. Run pulumi up",
  );
  answer("000");
  expect(JSON.parse((await status("--no-preview", "--json")).stdout)).toMatchObject({
    driftedObjects: null,
    attention: [{ topic: "objects", message: expect.stringContaining("was not checked") }],
  });
});
