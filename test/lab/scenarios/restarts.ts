import { expect, test } from "vitest";
import { controlPlaneNames, eventually, restartedBy } from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";

const label = "maintenance.keelson.io/restart=true";

/** After `startLoadTarget`. */
export function restarts(stack) {
  const podsOf = async (...selection) =>
    (await stack.get("pods", ...selection)).items.map(({ metadata }) => metadata.uid);

  test("restartedAt restarts the controllers and labelled pods, once", async () => {
    await stack.kubectl("label", "pods", "--namespace=load", "--all", label);
    const before = await podsOf("--namespace=load");
    stack.settings.maintenance = { restartedAt: "friday" };
    const up = () => underLoad(stack, "a maintenance restart", "worker-1", () => stack.up());

    const restarted = await restartedBy(stack, up);
    expect(restarted.filter((name) => !name.endsWith(" web"))).toEqual(
      controlPlaneNames(stack).flatMap((host) => [
        `${host} kube-controller-manager`,
        `${host} kube-scheduler`,
      ]),
    );
    const after = await podsOf("--namespace=load");
    expect([after.length, after.filter((uid) => before.includes(uid))]).toEqual([2, []]);
    await stack.expectNothingToDo();

    await stack.kubectl("label", "pods", "--namespace=load", "--all", label);
    await stack.on(
      "cp-2",
      `bash /var/lib/keelson/bin/restart/restart.sh "$(cat /var/lib/keelson/claim)" friday`,
    );
    expect(await podsOf("--namespace=load")).toEqual(after);
  });

  test("deleting a mirror pod restarts nothing", async () => {
    const mirror = ["pod", "kube-scheduler-cp-1", "--namespace=kube-system"];
    const { uid } = (await stack.get(...mirror)).metadata;
    const restarted = await restartedBy(stack, async () => {
      await stack.kubectl("delete", ...mirror);
      await eventually(async () => expect((await stack.get(...mirror)).metadata.uid).not.toBe(uid));
    });
    expect(restarted).toEqual([]);
  });
}
