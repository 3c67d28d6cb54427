import { expect, test } from "vitest";
import { restartedBy } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

/** Needs cp-2 and worker-1. */
export function sickWorker(stack) {
  const pendingNodes = async () =>
    JSON.parse(succeeded(await stack.pulumi("stack", "output", "pendingNodes", "--json")));

  test("a worker whose sudo is broken waits, and the control plane is repaired", async () => {
    await stack.on("worker-1", "chmod u-s /usr/bin/sudo");
    await stack.on("cp-2", "rm /etc/kubernetes/manifests/kube-scheduler.yaml");
    let output;
    const restarted = await restartedBy(stack, async () => (output = await stack.up())).finally(
      () => stack.on("worker-1", "chmod u+s /usr/bin/sudo"),
    );
    expect(restarted).toEqual(["cp-2 kube-scheduler"]);
    expect(output).toMatch(/nodes\.worker-1: .*sudo/);
    expect(Object.keys(await pendingNodes())).toEqual(["worker-1"]);

    expect(await restartedBy(stack, () => stack.up())).toEqual([]);
    expect(await pendingNodes()).toEqual({});
  });
}

/** Best on a cluster with one control-plane node, whose API has no other way back. */
export function fullDisk(stack) {
  const folder = "/var/lib/keelson";
  const fill = `cat /dev/zero >>${folder}/filler 2>/dev/null || true`;
  const isApiUp = async () => expect(await stack.kubectl("get", "--raw=/readyz")).toBe("ok");

  async function withSmallDisk(action) {
    const { settings } = stack;
    await stack.on(
      "cp-1",
      `mkdir /mnt/small; mount -t tmpfs -o size=$(($(du -sm ${folder} | cut -f 1) + 100))m,mode=700 small /mnt/small
       cp -a ${folder}/. /mnt/small; mount --bind /mnt/small ${folder}; umount /mnt/small; rmdir /mnt/small`,
    );
    stack.settings = { ...settings, apiServer: { extraArgs: { "no-such-flag": "true" } } };
    try {
      await action();
    } finally {
      stack.settings = settings;
      await stack.on("cp-1", `umount --lazy ${folder}`);
    }
    await isApiUp();
    await stack.expectNothingToDo();
  }

  test("a change is refused with 36 KB free", () =>
    withSmallDisk(async () => {
      await stack.on("cp-1", `${fill}; truncate --size=-36K ${folder}/filler`);
      let output;
      expect(await restartedBy(stack, async () => (output = await stack.failingUp()))).toEqual([]);
      expect(output).toMatch(/keelson on cp-1 has \d\d KiB free, and the change needs/);
    }));

  test("a bad change goes back although the disk has filled up since it began", () =>
    withSmallDisk(async () => {
      const swapped = "grep -q no-such-flag /etc/kubernetes/manifests/kube-apiserver.yaml";
      const keepFull = `timeout 300 sh -c 'until ${swapped}; do sleep 0.1; done'
        ${fill}; stat --file-system --format %f ${folder}
        while ${swapped}; do ${fill}; sleep 0.1; done; ${fill}`;
      const [output, free] = await Promise.all([stack.failingUp(), stack.on("cp-1", keepFull)]);
      expect(free).toBe("0");
      expect(output).toContain("unknown flag: --no-such-flag");
      expect(output).toContain("Its last good files are back, and it is running with them.");
    }));
}
