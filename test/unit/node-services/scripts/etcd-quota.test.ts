import { symlinkSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";
import { scriptFolders } from "../../../fixtures/scripts.ts";

const mebibyte = 2 ** 20;

// The database has 950Mi, of a quota of 1000Mi.
test.for([
  [500, 1],
  [999, 1],
  [1000, 0],
  [1001, 0],
  [-1, 0],
])("a quota of %dMi ends with status %d", async ([quota, status], { host }) => {
  host.linkScripts();
  symlinkSync(scriptFolders.get("etcd"), host.path("keelson/bin/etcd"));
  const Status = { dbSize: 950 * mebibyte, dbSizeQuota: 1000 * mebibyte };
  const outcome = await host.call(
    "etcd/quota.sh",
    'ask() { echo "$LIVE"; }; require_room_in_quota',
    {
      ...{ NODE_NAME: "node-1", NODE_ADDRESS: "192.0.2.11", LIVE: JSON.stringify([{ Status }]) },
      QUOTA_BYTES: String(quota * mebibyte),
    },
  );
  expect(outcome.status).toBe(status);
  expect(outcome.output.includes("has 950Mi, too much")).toBe(status === 1);
});
