import { globSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { controlPlaneNames } from "../support/cluster.ts";
import { bucketFolder } from "../support/object-store.ts";

const scheduled = "/var/backups/keelson/snapshots/*-scheduled.db";

export function backups(stack) {
  const onEach = (script) =>
    Promise.all(controlPlaneNames(stack).map((host) => stack.on(host, script)));
  const inBucket = () =>
    globSync(`${bucketFolder(stack)}/lab/one/*/*`)
      .map((path) => basename(path))
      .sort();

  test("each host keeps its newest snapshots on a timer, and the bucket the leader's", async () => {
    for (const next of await onEach(
      "systemctl show -P NextElapseUSecRealtime keelson-backup.timer",
    )) {
      expect(next).toMatch(/ (00|06|12|18):0[0-5]:\d\d UTC$/);
    }
    // Names count seconds.
    await onEach("for _ in 1 2 3 4; do systemctl start keelson-backup; sleep 1; done");
    const kept = await onEach(
      `for file in ${scheduled}; do etcdutl snapshot status $file >/dev/null 2>&1; basename $file; done`,
    );
    expect(kept.map((names) => names.split("\n").length)).toEqual([2, 2, 2]);
    expect(inBucket()).toHaveLength(3);
    expect(kept).toContain(inBucket().slice(1).join("\n"));
  });

  test("a wrong key for the bucket fails with the server's reason, and shows nowhere", async () => {
    const { s3 } = stack.settings.backup;
    stack.settings.backup.s3 = { ...s3, secretAccessKey: "not-the-secret" };
    const output = await stack.failingUp();
    stack.settings.backup.s3 = s3;
    expect(output).toMatch(/answered 403 to PUT .* signature/);
    expect(stack.transcript).not.toMatch(/not-the-secret|a\/secret/);
  });

  test("a snapshot that failed shows in the next preview", async () => {
    const folder = "/var/backups/keelson/snapshots";
    await stack.on(
      "cp-2",
      `mount -t tmpfs -o size=1m none ${folder}; ! systemctl start keelson-backup; umount ${folder}`,
    );
    expect(await stack.preview()).toMatch(
      /nodes\.cp-2: the last scheduled snapshot failed: .* Free some space/,
    );
    await stack.on("cp-2", "systemctl start keelson-backup");
  });
}
