import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnInLab } from "../../../lab/index.ts";
import { controlPlaneNames, eventually, restartedBy } from "../support/cluster.ts";
import { thorough } from "../support/tags.ts";

const addresses = ["10.77.0.11", "10.77.0.12", "10.77.0.13"];

/** Acts while an observer asks every API server for its health and for a write, in rounds. */
async function observed(stack, action = () => stack.up()) {
  const script = join(import.meta.dirname, "../support/observer.ts");
  const observer = spawnInLab(stack.lab, ["node", script, stack.kubeconfig, ...addresses]);
  const report = observer.stdout.toArray();
  try {
    const restarted = await restartedBy(stack, action);
    observer.stdin.end();
    return { restarted, rounds: JSON.parse((await report).join("")) };
  } finally {
    observer.kill();
  }
}

const failedWrites = (rounds) =>
  rounds.flat().filter(({ written }) => ![200, 201].includes(written));

/** Lines of context start with a list's dash too, but with no indentation after it. */
const changedLines = (preview) => preview.match(/(?<=^ +)[+-] {2,}.*/gm);

export function changes(stack) {
  const onEach = (name) => controlPlaneNames(stack).map((host) => `${host} ${name}`);

  test(
    "a changed API server flag previews as that flag, and rolls one node at a time",
    thorough,
    async () => {
      stack.settings.apiServer = { extraArgs: { "max-requests-inflight": 800 } };
      const preview = await stack.preview();
      expect(preview).toMatch(/Resources:\s+~ 3 to update\s+\d+ unchanged/);
      expect(changedLines(preview)).toEqual(
        Array(3).fill(expect.stringMatching(/^\+ +- "?--max-requests-inflight=800"?$/)),
      );

      const { restarted, rounds } = await observed(stack);
      expect(restarted).toEqual(onEach("kube-apiserver"));
      const away = rounds.map((round) => round.filter(({ ready }) => ready !== 200));
      expect(Math.max(...away.map(({ length }) => length))).toBe(1);
      expect([...new Set(away.flat().map(({ host }) => host))]).toEqual(addresses);
    },
  );

  test("etcd members restart without stalling any API server", async () => {
    stack.settings.etcd = { extraArgs: { "snapshot-count": 20_000 } };
    const { restarted, rounds } = await observed(stack);
    expect(restarted).toEqual(onEach("etcd"));
    expect(failedWrites(rounds)).toEqual([]);
    // In such a round every API server took a write while that member was down.
    const down = rounds.map((round) => round.filter(({ etcdWasDown }) => etcdWasDown));
    expect(new Set(down.flat().map(({ host }) => host))).toEqual(new Set(addresses));
    expect(Math.max(...down.map(({ length }) => length))).toBe(1);
  });

  test("no write fails in thirty changes of etcd's leader", thorough, async () => {
    const script = `source /var/lib/keelson/bin/host/library.sh; use_driver etcd good; hand_over_leadership`;
    const { rounds } = await observed(stack, async () => {
      for (let moves = 0, turn = 0; moves < 30; turn++) {
        const said = await stack.on(`cp-${(turn % 3) + 1}`, "bash -s", script);
        if (said.includes("Leadership transferred")) moves++;
      }
    });
    expect(failedWrites(rounds)).toEqual([]);
  });

  test("a bad flag stops at the first node, which goes back to its last good files", async () => {
    const manifest = () => stack.on("cp-1", "cat /etc/kubernetes/manifests/kube-apiserver.yaml");
    const before = await manifest();
    const { settings } = stack;
    const extraArgs = {
      ...settings.apiServer?.extraArgs,
      "no-such-flag": "$(HOME) 'and' \"text\"",
    };
    stack.settings = { ...settings, apiServer: { ...settings.apiServer, extraArgs } };
    let output;
    const restarted = await restartedBy(stack, async () => (output = await stack.failingUp()));
    expect(restarted).toEqual(["cp-1 kube-apiserver"]);
    expect(output).toContain("kube-apiserver on cp-1 did not become healthy");
    expect(output).toContain("unknown flag: --no-such-flag");
    expect(output).toContain("Its last good files are back, and it is running with them.");
    expect(await manifest()).toBe(before);

    stack.settings = settings;
    await stack.expectNothingToDo();
  });

  test("labels and taints change with no restart, and others' stay", thorough, async () => {
    await stack.kubectl("taint", "node", "worker-1", "theirs=yes:PreferNoSchedule");
    // As the node's kubelet could.
    const forged = JSON.stringify({ taints: [{ key: "theirs", effect: "PreferNoSchedule" }] });
    await stack.kubectl(
      "annotate",
      "--overwrite",
      "node",
      "worker-1",
      `keelson.io/managed=${forged}`,
    );
    const worker = stack.settings.nodes["worker-1"];
    worker.labels = { "node-role.kubernetes.io/worker": "", rack: "010" };
    worker.taints = ["gpu=true:PreferNoSchedule"];
    expect(await restartedBy(stack, () => stack.up())).toEqual([]);

    const { metadata, spec } = await stack.get("node", "worker-1");
    expect(metadata.labels).toMatchObject(worker.labels);
    expect(metadata.labels).not.toHaveProperty("disk");
    expect(spec.taints.map(({ key }) => key).sort()).toEqual(["gpu", "theirs"]);
    expect((await stack.get("node", "cp-1")).spec.taints).toEqual([
      { key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" },
    ]);
  });

  test("drift shows in the preview by name, and up repairs just that", thorough, async () => {
    await stack.on("cp-2", "rm /etc/kubernetes/manifests/kube-scheduler.yaml");
    await stack.on("cp-3", "echo '# mine' >>/root/.kube/config");
    await stack.on("worker-1", "systemctl stop kubelet");
    await stack.kubectl("label", "node", "worker-1", "rack-");
    const preview = await stack.preview();
    expect(preview).toContain("kube-scheduler.yaml was deleted from the host");
    expect(preview).toContain("config was edited on the host");
    expect(preview).toContain("kubelet is not healthy");
    expect(preview).toContain("its labels or taints changed");

    delete stack.settings.nodes["worker-1"].taints;
    expect(await restartedBy(stack, () => stack.up())).toEqual([
      "cp-2 kube-scheduler",
      "worker-1 kubelet",
    ]);
    // Kubernetes lifts its own taints a moment after the kubelet is back.
    await eventually(async () => {
      const { metadata, spec } = await stack.get("node", "worker-1");
      expect(metadata.labels.rack).toBe("010");
      expect(spec.taints.map(({ key }) => key)).toEqual(["theirs"]);
    });
    await stack.expectNothingToDo();
  });

  test("edits that a living cluster cannot take are refused together, in the preview", async () => {
    const output = await stack.refusalOf({
      kubernetesVersion: "1.32.3",
      network: { serviceCidr: "10.112.0.0/12", podCidr: "10.200.0.0/16", clusterDomain: "other" },
    });
    expect(output).toContain("kubernetesVersion: the cluster runs 1.34.3, and cannot go back");
    expect(output).toContain("network.serviceCidr: cannot change from 10.96.0.0/12");
    expect(output).toContain("network.podCidr: cannot change from 10.244.0.0/16");
    expect(output).toContain("network.clusterDomain: cannot change from cluster.local");
  });
}
