import { basename } from "node:path";
import { expect, test } from "vitest";
import { controlPlaneNames, etcdctl } from "../support/cluster.ts";
import { bucketObjects, identityOn } from "../support/object-store.ts";

const scheduled = "/var/backups/keelson/snapshots/*-scheduled.db";

export function backups(stack) {
  const onEach = (script) =>
    Promise.all(controlPlaneNames(stack).map((host) => stack.on(host, script)));
  const inBucket = () => bucketObjects(stack).map((path) => basename(path));

  test("each host keeps its newest snapshots on a timer, and the bucket one for each period", async () => {
    for (const next of await onEach(
      "systemctl show -P NextElapseUSecRealtime keelson-backup.timer",
    )) {
      expect(next).toMatch(/ (00|06|12|18):0[0-5]:\d\d UTC$/);
    }
    // Whether it leads or not, the first member with a snapshot uploads it.
    await stack.on("cp-3", "systemctl start keelson-backup");
    const uploaded = inBucket();
    expect(bucketObjects(stack)).toEqual([`${await identityOn(stack, "cp-3")}/${uploaded[0]}`]);
    // Names count seconds.
    await onEach("for _ in 1 2 3; do systemctl start keelson-backup; sleep 1; done");
    const kept = await onEach(
      `for file in ${scheduled}; do etcdutl snapshot status $file >/dev/null 2>&1; basename $file; done`,
    );
    expect(kept.map((names) => names.split("\n").length)).toEqual([2, 2, 2]);
    expect(inBucket()).toEqual(uploaded);
  });

  test("a member that does not lead uploads, and the bucket keeps its tiers", async () => {
    const statuses = await onEach(`${etcdctl} endpoint status --write-out fields`);
    const idOf = (text, field) => new RegExp(`"${field}" : (\\d+)`).exec(text)[1];
    const at = statuses.findIndex((text) => idOf(text, "MemberID") !== idOf(text, "Leader"));
    const follower = controlPlaneNames(stack)[at];
    const old = ["01T00", "01T06", "02T00", "02T06", "02T12"].map(
      (time) => `202001${time}0000Z-scheduled.db`,
    );
    await stack.on(
      follower,
      `bash -c 'source /var/lib/keelson/bin/host/library.sh; use_driver backup good
      for name in $(s3_list); do s3_delete $name; done
      for name in ${old.join(" ")}; do echo old >/run/$name; s3_upload /run/$name; rm /run/$name; done'
      systemctl start keelson-backup`,
    );
    // The three newest, and the last of the day before them.
    expect(inBucket()).toEqual([old[1], old[3], old[4], expect.stringMatching(/-scheduled\.db$/)]);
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

/** Needs cp-1, and changes no setting. */
export function snapshotsOnFullDisk(stack) {
  test("a full disk costs old snapshots, and the timer goes on", async () => {
    const folder = "/var/backups/keelson/snapshots";
    // One good snapshot, and older ones that fill the rest.
    const names = await stack.on(
      "cp-1",
      `set -e; mkdir -p ${folder}; mount -t tmpfs -o size=400m none ${folder}; trap 'umount ${folder}' EXIT
      systemctl start keelson-backup
      mv ${folder}/*-scheduled.db ${folder}/20200201T000000Z-scheduled.db
      for day in 1 2 3 4 5; do head -c 100M /dev/zero >${folder}/2020010\${day}T000000Z-scheduled.db || true; done
      systemctl start keelson-backup; ls ${folder}`,
    );
    expect(names).toContain("20200201T000000Z-scheduled.db");
    expect(names).not.toContain("20200101T000000Z-scheduled.db");
    expect(names.split("\n").at(-1)).not.toMatch(/^2020/);
  });
}
