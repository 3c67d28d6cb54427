import { expect } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";

/** Its etcd is the file `stored`, and refuses writes with the text in `fault`. */
function run(host, command) {
  const etcd = `SET=$ROOT/next client_url=own; use_driver() { :; }; sleep() { SECONDS=$((SECONDS + 100)); }
    ask() {
      if [[ $2 == get ]]; then cat stored 2>/dev/null; return 0; fi
      if [[ -e fault ]]; then cat fault >&2; return 1; fi
      echo "$2 $3" >>writes
      if [[ $2 == put ]]; then cat >stored; else rm stored; fi
    }`;
  return host.call("host/sealed-keys.sh", `${etcd}; ${command}`);
}

test("the sealed keys are written once for each text", async ({ host }) => {
  await run(host, "store_sealed_keys own; publish_sealed_keys");
  for (const text of ["one\ntwo\n", "one\ntwo\n", "three\n"]) {
    host.write("keelson/sealed-keys.age", text);
    expect(await run(host, "publish_sealed_keys")).toEqual({ status: 0, output: "" });
    expect(host.read("stored")).toBe(text);
  }
  expect(host.lines("writes")).toEqual(["put /keelson/keys", "put /keelson/keys"]);
});

test("they leave etcd with the recovery key", async ({ host }) => {
  host.write("stored", "old");
  host.write(`good/files${host.keelson}/sealed-keys.age`, "old");
  await run(host, "publish_sealed_keys");
  expect(host.has("stored")).toBe(false);
});

test.for([
  ["etcdserver: mvcc: database space exceeded", 0],
  ["etcdserver: request timed out", 1],
])("after %s, a snapshot's status is %i", async ([fault, status], { host }) => {
  host.write("keelson/sealed-keys.age", "text");
  host.write("fault", fault);
  expect((await run(host, "store_sealed_keys own")).status).toBe(status);
});
