import { symlinkSync } from "node:fs";
import { expect } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";
import { scriptFolders } from "../../../fixtures/scripts.ts";

const handover = ["put", "move-leader", "del"];

const fakeEtcd = `ask() {
  case "$2 \${3-}" in
    'alarm list') echo "$ALARMS" ;;
    'member list') for n in 1 2 3; do echo "$n, started, node-$n, peer, https://192.0.2.1$n:2379, false"; done ;;
    'get /keelson/maintenance') echo "$LOCK" ;;
    'get health') [[ $1 != *"$DOWN"* ]] && echo '{"header": {"revision": 7}}' ;;
    'endpoint status') echo "$STATUS" ;;
    'lease grant') [[ -z $ALARMS ]] && echo 'lease 1a granted' ;;
    'txn ') cat >/dev/null && echo "$TXN" ;;
    *) echo "$2" >>calls ;;
  esac
}
is_leader() { true; }`;

const heldFor = (holder) => JSON.stringify({ kvs: [{ mod_revision: 5, value: btoa(holder) }] });
const full = { ALARMS: "memberID:1 alarm:NOSPACE" };

/** Sizes are in MiB, of a quota of 1000. This host is the second member. */
function run(host: FakeHost, command, { sizes = [500, 500, 500], used = 100, ...settings } = {}) {
  if (!host.has("keelson")) {
    host.linkScripts();
    host.write("keelson/units/etcd/lock");
    symlinkSync(scriptFolders.get("etcd"), host.path("keelson/bin/etcd"));
  }
  const status = sizes.map((size, index) => ({
    Endpoint: `https://192.0.2.1${index + 1}:2379`,
    Status: { dbSize: size << 20, dbSizeInUse: used << 20, dbSizeQuota: 1000 << 20 },
  }));
  return host.call("etcd/defragmentation.sh", `${fakeEtcd}; ${command}`, {
    ...{ NODE_NAME: "node-2", NODE_ADDRESS: "192.0.2.12", MINIMUM_GAIN: String(100 << 20) },
    ...{ ALARMS: "", LOCK: "{}", DOWN: "none", TXN: "SUCCESS", STATUS: JSON.stringify(status) },
    ...settings,
  });
}
const turn = "try_turn || true";

test.for([
  ["has much to gain", {}, "Defragmented", [...handover, "defrag"]],
  ["gains too few bytes", { sizes: [150, 150, 150] }, "Skipped", []],
  ["gains too small a share", { sizes: [900, 900, 900], used: 700 }, "Skipped", []],
  ["has an unhealthy peer", { DOWN: ".13" }, "member node-3 is not healthy", []],
  ["meets a restart", { LOCK: heldFor("restart:node-1") }, "held for restart:node-1", []],
  ["loses the race", { TXN: "FAILURE" }, "took the lock first", ["lease"]],
  ["is full after another", { ...full, sizes: [999, 999, 999] }, "192.0.2.11", []],
  [
    "is the first that is full",
    { ...full, sizes: [100, 999, 999] },
    "Defragmented",
    ["compact", ...handover, "defrag"],
  ],
  ["finds all below the quota", full, "takes writes again", ["alarm"]],
])("a member that %s", async ([, state, words, calls], { host }) => {
  expect((await run(host, turn, state)).output).toContain(words);
  expect(host.lines("calls")).toEqual(calls);
});

test("a member full of live data tries once, then names the remedy", async ({ host }) => {
  const state = { ...full, sizes: [100, 999, 999], used: 990 };
  await run(host, turn, state);
  expect((await run(host, turn, state)).output).toContain("Raise etcd.quota");
  expect(host.lines("calls")).toEqual(["compact", ...handover, "defrag"]);
});

test.for([
  ["waits for a defragmentation", { LOCK: heldFor("defragment:node-1") }, 1],
  ["follows another restart", { LOCK: heldFor("restart:node-1") }, 0],
  ["goes on when the database is full", full, 0],
])("a restart %s", async ([, state, status], { host }) => {
  expect((await run(host, "announce_restart", state)).status).toBe(status);
});
