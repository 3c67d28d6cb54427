import { describe } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const [refused, notReady, timedOut] = [7, 22, 28];

describe.concurrent("an API server, with no other ready,", () => {
  test.for([
    { state: "answers", own: 0, status: 1 },
    { state: "is too slow to answer", own: timedOut, status: 1 },
    { state: "says that it is not ready", own: notReady, status: 0 },
    { state: "does not listen", own: refused, status: 0 },
  ])("that $state passes the gate with status $status", async (row, { host, expect }) => {
    host.copyScripts("control-plane", "etcd");
    host.hurry();
    host.settle("kube-apiserver", {
      DRIVER: "control-plane/api-server.sh",
      HEALTH_URL: "https://own/readyz",
      OTHER_HEALTH_URLS: "https://other/readyz",
    });
    host.fake("curl", `case "$*" in *own*) exit ${row.own} ;; *) exit ${notReady} ;; esac`);
    const { status, output } = await host.drive("kube-apiserver", "gate");
    expect([status, output.includes("No other API server")]).toEqual([row.status, !!row.status]);
  });
});

/** Member 1 of three, which answers no etcdctl. `healthy` are the others that do. */
function setUp(host: FakeHost, { own, healthy, hasLeader = 1 }) {
  const url = (n) => `https://192.0.2.1${n}:2379`;
  const isHealthy = `case "$endpoints" in ${[...healthy, 9].map((n) => `*2.1${n}:*`).join("|")}) ;; *) exit 1 ;; esac`;
  host.copyScripts("etcd");
  host.hurry();
  host.settle("etcd", {
    DRIVER: "etcd/member.sh",
    HEALTH_URL: "http://own/readyz",
    OTHER_ENDPOINTS: `${url(2)},${url(3)}`,
  });
  const members = [1, 2, 3].map((n) => `a${n}, started, node-${n}, peer, ${url(n)}, false\n`);
  host.write("members", members.join(""));
  const etcdctl = `#!/bin/sh
endpoints=$2; shift 12
${isHealthy}
case $1 in
  member) cat "$ROOT/members" ;;
  get) echo '{}' ;;
  lease) echo lease 1 granted ;;
  txn) cat >/dev/null; echo SUCCESS ;;
esac`;
  host.write("usr/local/libexec/keelson/etcdctl", etcdctl, 0o755);
  const curl = `case "$*" in
  *own/metrics) printf '#\\netcd_server_has_leader ${hasLeader}\\n'; exit ;;
  *own/readyz) exit ${own} ;;
esac
endpoints=$*; ${isHealthy}`;
  host.fake("curl", curl);
  host.fake("timeout", own === refused ? "exit 1" : "");
}

describe.concurrent("an etcd member", () => {
  test.for([
    { state: "is slow, and needed", own: timedOut, healthy: [2], stays: true },
    { state: "is slow, as all are", own: timedOut, healthy: [], stays: true },
    { state: "is not ready, and may vote", own: notReady, healthy: [2], stays: true },
    { state: "is slow, beside two healthy ones", own: timedOut, healthy: [2, 3], stays: false },
    { state: "has no leader", own: timedOut, healthy: [], hasLeader: 0, stays: false },
    { state: "has stopped", own: refused, healthy: [2], stays: false },
  ])("that $state is kept running: $stays", async (row, { host, expect }) => {
    setUp(host, row);
    const { status, output } = await host.drive("etcd", "gate");
    expect([status, output.includes("would lose quorum")]).toEqual([Number(row.stays), row.stays]);
  });

  // etcd reads its certificate for each connection, so a member serves a new one before it restarts.
  test.for([
    { state: "is still ready", own: 0 },
    { state: "is not ready", own: notReady },
  ])("that has expired and $state follows a renewed one at once", async (row, { host, expect }) => {
    setUp(host, { ...row, healthy: [2] });
    host.write("keelson/units/etcd/good/expiries", "/etc/kubernetes/pki/etcd/server.crt 1000\n");
    expect(await host.drive("etcd", "gate")).toEqual({ status: 0, output: "" });
  });
});
