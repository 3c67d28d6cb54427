import { expect } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const folder = "prod/cluster-1/";
const settings = {
  S3_ORIGIN: "https://s3.example",
  S3_ROOT: "/b/",
  S3_PREFIX: "prod/",
  S3_REGION: "r",
  S3_KEY_ID: "id",
  S3_KEEP: "2",
};

/** Lists two keys to a page, and notes every request. */
const curl = `for word; do [ "$last" = --output ] && out=$word; [ "$last" = --request ] && method=$word; last=$word; done
echo "$method $last" >>"$ROOT/calls"; echo "$*" >>"$ROOT/words"; cat >/dev/null
after=$(echo "$last" | sed -n 's/.*start-after=//p' | sed 's/%2F/\\//g')
rest=$(awk -v after="$after" '$0 > after' "$ROOT/keys")
{ echo "$rest" | head -n 2 | sed '/./s|.*|<Contents><Key>&</Key>\\n<Size>100</Size></Contents>|'; [ $(echo "$rest" | wc -l) -le 2 ] || echo '<IsTruncated>true'; } >"$out"
[ ! -e "$ROOT/denied" ] || { echo '<Message>Access Denied.</Message>' >"$out"; printf 403; exit; }
printf 200`;

function setUp(host: FakeHost, names: string[]) {
  host.copyScripts("backup", "etcd");
  host.settle("backup", { DRIVER: "backup/backup.sh", ...settings });
  host.write(`keelson/units/backup/good/files${host.keelson}/s3/secret`, "swordfish\n");
  host.write("keys", names.map((name) => `${folder}${name}\n`).join(""));
  host.fake("curl", curl);
}

test("retention reads every page, and deletes only the oldest snapshots of one kind", async ({
  host,
}) => {
  const scheduled = [1, 2, 3, 4].map((day) => `2030010${day}T000000Z-scheduled.db`);
  setUp(host, [
    "20200101T000000Z-manual.db",
    ...scheduled,
    "mine.db",
    "old/20200101T000000Z-scheduled.db",
  ]);
  expect(await host.drive("backup", "prune_bucket 20300104T000000Z-scheduled.db")).toEqual({
    status: 0,
    output: "",
  });
  expect(host.lines("calls").filter((call) => call.startsWith("DELETE"))).toEqual(
    scheduled.slice(0, 2).map((name) => `DELETE https://s3.example/b/${folder}${name}`),
  );
  expect(host.read("words")).not.toMatch(/swordfish|Signature/);
});

test("a refusal gives the server's reason", async ({ host }) => {
  setUp(host, []);
  host.write("denied");
  expect(await host.drive("backup", "prune_bucket 20300104T000000Z-scheduled.db")).toEqual({
    status: 1,
    output: "https://s3.example answered 403 to GET /b/. Access Denied.\n",
  });
});

test("the bucket's budget counts the sizes that it lists", async ({ host }) => {
  const names = [1, 2, 3, 4].map((day) => `2030010${day}T000000Z-scheduled.db`);
  setUp(host, names);
  await host.drive("backup", `S3_KEEP=9 S3_MAX_BYTES=300 prune_bucket ${names[3]}`);
  expect(host.lines("calls").filter((call) => call.startsWith("DELETE"))).toEqual([
    `DELETE https://s3.example/b/${folder}${names[0]}`,
  ]);
});

test.for([
  ["the last period's", "20300101T051500Z-scheduled.db", 1],
  ["a manual one", "20300101T060000Z-manual.db", 1],
  ["one from a wrong clock", "20310101T060000Z-scheduled.db", 1],
  ["another member's of this period", "20300101T060010Z-scheduled.db", 0],
  ["a later member's of this period", "20300101T060450Z-scheduled.db", 0],
])("uploads when the bucket has %s (%s): %i", async ([, present, count], { host }) => {
  setUp(host, [present]);
  const name = "20300101T060300Z-scheduled.db";
  host.write(name);
  expect((await host.drive("backup", `update_bucket upload_unless_covered ./${name}`)).status).toBe(
    0,
  );
  expect(host.lines("calls").filter((call) => call.startsWith("PUT"))).toHaveLength(count);
});
