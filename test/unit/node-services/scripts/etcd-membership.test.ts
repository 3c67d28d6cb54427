import { hash } from "node:crypto";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const quiet = { status: 0, output: "" };
const url = (member: number, port = 2379) => `https://192.0.2.1${member}:${port}`;
const urls = (...members: number[]) => members.map((member) => url(member)).join(",");

const etcdctl = `shift 12
cd "$ROOT"
case "$1 $2" in
  'member list') cat members ;;
  'member remove') echo "remove $3" >>calls; sed -i "/^$3,/d" members ;;
  'get /keelson/members') [ ! -e read-fails ] && cat staying ;;
  'put /keelson/members') echo put >>calls; echo "$3" >staying ;;
  'endpoint status') echo "{\\"member_id\\":1,\\"leader\\":$(cat leader)}" ;;
  'get /keelson/identity') echo cluster-1 ;;
  'snapshot save') cp database "$5.part"; [ ! -e disk-is-full ] && mv "$5.part" "$5" && echo snapshot >>calls ;;
  *) echo "$*" >>calls ;;
esac`;

interface Cluster {
  /** This host is member 1. */
  members?: number[];
  learners?: number[];
  /** Those in the stack file, as this host's settings have them. */
  peers?: number[];
  /** Those that the key in etcd lists. */
  staying?: number[];
  /** These listen but are not ready; the dead do neither. */
  sick?: number[];
  dead?: number[];
  leader?: number;
}

function setUp(host: FakeHost, cluster: Cluster = {}): void {
  const { members = [1, 2, 3], learners = [], peers = [2, 3], staying = [] } = cluster;
  const { sick = [], dead = [], leader = 2 } = cluster;
  host.copyScripts("etcd");
  host.hurry();
  host.settle("etcd", {
    ...{ DRIVER: "etcd/member.sh", VERSION: "3.6.13", OTHER_ENDPOINTS: urls(...peers) },
    LIVENESS_URL: `${url(1)}/livez`,
  });
  host.settle("kube-apiserver", { DRIVER: "host/static-pod.sh", GRACE_SECONDS: "1" });
  host.write("etc/kubernetes/manifests/kube-apiserver.yaml");
  host.write("usr/local/libexec/keelson/etcdctl", `#!/bin/sh\n${etcdctl}\n`, 0o755);
  host.write("usr/local/libexec/keelson/etcdutl", '#!/bin/sh\n[ ! -e "$ROOT/corrupt" ]\n', 0o755);
  const rows = [
    ...members.map((n) => `a${n}, started, node-${n}, ${url(n, 2380)}, ${url(n)}, false\n`),
    ...learners.map((n) => `a${n}, unstarted, , ${url(n, 2380)}, , true\n`),
  ];
  host.write("members", rows.join(""));
  host.write("staying", urls(...staying));
  host.write("leader", String(leader));
  writeFileSync(
    host.path("database"),
    Buffer.concat([Buffer.from("data"), hash("sha256", "data", "buffer")]),
  );

  const failFor = (down: number[]) =>
    `case "$*" in *6443* ${down.map((n) => `| *192.0.2.1${n}[:/]* `).join("")}) exit 1 ;; esac`;
  host.fake("curl", failFor([...sick, ...dead]));
  host.fake("timeout", failFor(dead));
  host.fake("systemctl", "");
  host.fake("crictl", "");
}

describe("a member that has left the stack file", () => {
  const members = [1, 2, 3, 4];

  test.for([
    { state: "dead", cluster: { members, dead: [4] }, calls: ["snapshot", "remove a4"] },
    { state: "a learner", cluster: { learners: [4] }, calls: ["remove a4"] },
    { state: "alive", cluster: { members }, calls: [] },
    { state: "not there, and another is dead", cluster: { dead: [3] }, calls: [] },
  ])("and is $state causes $calls", async ({ cluster, calls }, { host }) => {
    setUp(host, cluster);
    expect(await host.drive("etcd", "prepare_living_member")).toEqual(quiet);
    expect(host.lines("calls")).toEqual(calls);
  });

  test.for([
    { active: 1, calls: [] },
    { active: 0, calls: ["snapshot", "remove a4"] },
  ])("and is hidden, with $active link to the others, causes $calls", async (row, { host }) => {
    setUp(host, { members });
    const link = (id, count) => `etcd_network_active_peers{Local="a2",Remote="${id}"} ${count}\n`;
    host.write("metrics", link("a3", 1) + link("a4", row.active));
    host.fake(
      "curl",
      'case "$*" in *192.0.2.14*) exit 1 ;; */metrics) cat "$ROOT/metrics" ;; esac',
    );
    expect(await host.drive("etcd", `remove_dead_members ${urls(2, 3)}`)).toEqual(quiet);
    expect(host.lines("calls")).toEqual(row.calls);
  });

  test("is not removed without a snapshot", async ({ host }) => {
    setUp(host, { members, dead: [4] });
    host.write("disk-is-full");
    const { status, output } = await host.drive("etcd", "prepare_living_member");
    expect([status, host.lines("calls")]).toEqual([1, []]);
    expect(output).toContain("Could not save a snapshot");
  });

  test.for(["require_no_dead_members", "wait_for 0 strictly add_learner"])(
    "is not removed by %s while its snapshot cannot be flushed",
    async (command, { host }) => {
      setUp(host, { members, dead: [4] });
      host.fake("sync", "echo Input/output error >&2; exit 1");
      const { status, output } = await host.drive("etcd", command);
      expect([status, host.lines("calls").filter((call) => call !== "snapshot")]).toEqual([1, []]);
      expect(output).toContain("Input/output error");
    },
  );

  test("is told apart from one whose address begins with its own", async ({ host }) => {
    setUp(host, { members: [1, 2, 20] });
    const { output } = await host.drive("etcd", `unlisted_members any ${urls(1, 20)}`);
    expect(output).toMatch(/^a2 .*\n$/);
  });

  test("and is alive is announced once, after a snapshot", async ({ host }) => {
    setUp(host, { members });
    const announce = `announce_members ${urls(1, 2, 3)}`;
    expect(await host.drive("etcd", `${announce}; ${announce}`)).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["snapshot", "put"]);
    expect(host.lines("staying")).toEqual([urls(1, 2, 3)]);
  });

  test.for([
    { is: "unlisted and down", cluster: { members: [2, 3], dead: [1] }, status: 0 },
    { is: "listed and down", cluster: { dead: [1] }, status: 1 },
    { is: "unlisted but running", cluster: { members: [2, 3] }, status: 1 },
  ])("and returns $is: was_removed gives $status", async ({ cluster, status }, { host }) => {
    setUp(host, cluster);
    expect((await host.drive("etcd", "was_removed")).status).toBe(status);
  });
});

test("a member's removal deletes the table of a handover, once its service has stopped", async ({
  host,
}) => {
  setUp(host);
  for (const command of ["systemctl", "nft"]) host.spy(command);
  expect(await host.drive("etcd", "remove")).toEqual(quiet);
  expect(host.lines("calls").slice(-3)).toEqual([
    "systemctl stop keelson-etcd-hold.timer keelson-etcd-hold.service",
    "systemctl reset-failed keelson-etcd-hold.service",
    "nft delete table inet keelson-etcd",
  ]);
});

describe("withdraw.sh", () => {
  const withdraw = (host: FakeHost) => host.run("etcd/withdraw.sh", []);
  const servesTheApi = (host: FakeHost) => host.has("etc/kubernetes/manifests/kube-apiserver.yaml");
  const shrinking = { members: [1, 2, 3, 4], staying: [2, 3, 4] };

  test.for([
    { when: "all members stay", staying: [1, 2, 3] },
    { when: "none were ever announced", staying: [] },
  ])("does nothing at a destroy, when $when", async ({ staying }, { host }) => {
    setUp(host, { staying });
    expect(await withdraw(host)).toEqual(quiet);
    expect([host.lines("calls"), servesTheApi(host)]).toEqual([[], true]);
  });

  test.for([
    { leader: 2, calls: ["remove a1"] },
    {
      leader: 1,
      calls: [
        "put /keelson/handover node-1",
        "move-leader a3",
        "del /keelson/handover",
        "remove a1",
      ],
    },
  ])("stops the API server and makes the calls $calls once", async (row, { host }) => {
    setUp(host, { ...shrinking, dead: [4], leader: row.leader });
    expect([await withdraw(host), await withdraw(host)]).toEqual([quiet, quiet]);
    expect([host.lines("calls"), servesTheApi(host)]).toEqual([row.calls, false]);
  });

  test("at a destroy, a member that stays releases those that were leaving", async ({ host }) => {
    setUp(host, { members: [1, 2, 3, 4], staying: [1, 2, 3] });
    expect(await withdraw(host)).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["del /keelson/members"]);
  });

  test("refuses without a healthy majority of those that stay", async ({ host }) => {
    setUp(host, { ...shrinking, sick: [3], dead: [4] });
    const { status, output } = await withdraw(host);
    expect([status, host.lines("calls"), servesTheApi(host)]).toEqual([1, [], true]);
    expect(output).toContain("Only 1 of the 3 members that stay are healthy.");
  });

  test("refuses while the only member that stays is down", async ({ host }) => {
    setUp(host, { staying: [2], dead: [2] });
    expect([(await withdraw(host)).status, host.lines("calls")]).toEqual([1, []]);
  });

  test("refuses while its running member cannot say who stays", async ({ host }) => {
    setUp(host, { members: [1, 2], peers: [2], staying: [2] });
    host.write("read-fails");
    expect([(await withdraw(host)).status, host.lines("calls")]).toEqual([1, []]);
  });
});

describe("a snapshot", () => {
  const old = [1, 2, 3, 4, 5].map((day) => `2020010${day}T000000Z-before-removal.db`);
  const snapshots = (host: FakeHost) => readdirSync(host.path("backups/snapshots"));

  function keep(host: FakeHost, ...names: string[]): void {
    for (const name of names) {
      host.write(`backups/snapshots/${name}`);
      utimesSync(host.path(`backups/snapshots/${name}`), 0, 0);
    }
  }

  test("that does not match its own hash is not kept", async ({ host }) => {
    setUp(host);
    writeFileSync(host.path("database"), "date", { flag: "r+" });
    expect((await host.drive("etcd", "snapshot_before removal")).status).toBe(1);
    expect(snapshots(host)).toEqual([]);
  });

  test("replaces the oldest of five, and no file of the operator's", async ({ host }) => {
    setUp(host);
    keep(host, ...old, "mine.db");
    expect(await host.drive("etcd", "snapshot_before removal")).toEqual(quiet);
    const latest = expect.stringMatching(/^\d{8}T\d{6}Z-before-removal\.db$/);
    expect(snapshots(host)).toEqual([...old.slice(1), latest, "mine.db"]);
    expect(host.mode(`backups/snapshots/${snapshots(host)[4]}`)).toBe("600");
  });

  test("is not begun on a disk that it could fill", async ({ host }) => {
    setUp(host);
    host.fake("df", "echo 104857600");
    const { status, output } = await host.drive("etcd", "snapshot_before removal");
    expect([status, host.lines("calls")]).toEqual([1, []]);
    expect(output).toContain("has only 100Mi free");
  });

  test.for(["disk-is-full", "corrupt"])(
    "that fails (%s) changes no file",
    async (mark, { host }) => {
      setUp(host);
      keep(host, ...old);
      host.write(mark);
      const { status, output } = await host.drive("etcd", "snapshot_before removal");
      expect([status, snapshots(host)]).toEqual([1, old]);
      expect(output).toContain("Could not save a snapshot of etcd");
    },
  );

  test.for([
    { member: "ready", sick: [] },
    { member: "not ready, but its peers are", sick: [1] },
  ])("precedes a new version of a member that is $member", async ({ sick }, { host }) => {
    setUp(host, { sick });
    expect(await host.drive("etcd", "VERSION=3.7.0; prepare_living_member")).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["snapshot"]);
    expect(snapshots(host)).toEqual([expect.stringMatching(/-before-etcd-3\.7\.0\.db$/)]);
  });
});
