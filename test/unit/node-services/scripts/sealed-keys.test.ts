import { expect } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";

// This etcd is the file `stored`, and refuses writes with the text in `fault`.
const etcd = `source "$KEELSON/bin/host/sealed-keys.sh"
client_url=own
ask() {
  if [[ $2 == get ]]; then cat stored 2>/dev/null; return 0; fi
  if [[ -e fault ]]; then cat fault >&2; return 1; fi
  echo "$2 $3" >>writes
  if [[ $2 == put ]]; then cat >stored; else rm stored; fi
}`;

test.beforeEach(({ host }) => {
  host.copyScripts("backup", "etcd");
  host.hurry();
  host.fake("systemctl", "");
  host.write("keelson/bin/etcd.sh", etcd);
  host.settle("etcd", { DRIVER: "etcd.sh" });
  host.settle("backup", { DRIVER: "backup/backup.sh" });
});

const store = (host) => host.drive("etcd", "store_sealed_keys own");
const publish = (host) => host.drive("backup", "restart");

test("the sealed keys are written once for each text", async ({ host }) => {
  await store(host);
  await publish(host);
  for (const text of ["one\ntwo\n", "one\ntwo\n", "three\n"]) {
    host.write("keelson/sealed-keys.age", text);
    expect(await publish(host)).toEqual({ status: 0, output: "" });
    expect(host.read("stored")).toBe(text);
  }
  expect(host.lines("writes")).toEqual(["put /keelson/keys", "put /keelson/keys"]);
});

test("they leave etcd with the recovery key", async ({ host }) => {
  host.write("stored", "old");
  host.write(`keelson/units/backup/good/files${host.keelson}/sealed-keys.age`, "old");
  await publish(host);
  expect(host.has("stored")).toBe(false);
});

test.for([
  ["etcdserver: mvcc: database space exceeded", 0],
  ["etcdserver: request timed out", 1],
])("after %s, a snapshot's status is %i", async ([fault, status], { host }) => {
  host.write("keelson/sealed-keys.age", "text");
  host.write("fault", fault);
  expect((await store(host)).status).toBe(status);
});
