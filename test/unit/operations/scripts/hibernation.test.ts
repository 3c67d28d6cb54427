import { describe, expect } from "vitest";
import {
  database,
  liveDatabase,
  node,
  pod,
  quiet,
  refusal,
  staticPods,
  test,
} from "../../../fixtures/hosts/fake-control-plane.ts";
import { claim, type FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const mark = "keelson.io/hibernated";
const stopWorkloads = (host: FakeHost) => host.run("hibernation/stop-workloads.sh", [claim, "50"]);
const sleep = (host: FakeHost, part: string) => host.run("hibernation/sleep.sh", [claim, part]);

const nodes = [node("node-1"), node("node-2", { unschedulable: true })];
const dns = pod("dns", { namespace: "kube-system" });
const endpoints = (fate?: string) => ({
  kind: "EndpointSlice",
  fate,
  metadata: { namespace: "shop", name: "slice" },
  endpoints: [{ targetRef: { uid: "uid-web" } }],
});

function attachedVolume(name: string) {
  return [
    {
      kind: "PersistentVolume",
      metadata: { name },
      spec: { claimRef: { namespace: "shop", name } },
    },
    {
      kind: "VolumeAttachment",
      metadata: { name: `${name}-attachment`, finalizers: ["attacher"] },
      spec: { nodeName: "node-1", source: { persistentVolumeName: name } },
    },
  ];
}

test.for(["stop-workloads", "sleep"])(
  "%s.sh leaves another cluster's host alone",
  async (script, { host, cluster }) => {
    const outcome = await host.run(`hibernation/${script}.sh`, ["cluster-2/node-1", "all"]);
    expect(outcome).toEqual(refusal("This host is not node node-1 of this stack's cluster"));
    expect(cluster.takeCalls()).toEqual([]);
  },
);

describe("stopping the workloads", () => {
  test("takes a snapshot, cordons, and deletes only pods that come back, add-ons last", async ({
    host,
    cluster,
  }) => {
    const attacher = pod("attacher", { containers: [{ image: "sig-storage/csi-attacher:v4" }] });
    const lasting = [
      pod("bare", { owner: "" }),
      pod("agent", { owner: "DaemonSet/agent" }),
      pod("static", { owner: "Node/node-1" }),
    ];
    cluster.setObjects(...nodes, dns, attacher, pod("web"), endpoints(), ...lasting);
    expect(await stopWorkloads(host)).toEqual(quiet);
    expect(cluster.takeCalls()).toEqual([
      "snapshot",
      "patch node node-1",
      "delete web",
      "delete dns",
      "delete attacher",
    ]);
    expect(cluster.object("node-1")).toMatchObject({
      metadata: { annotations: { [mark]: "true" } },
      spec: { unschedulable: true },
    });
    // Without the mark, the operator's own cordon outlasts the waking.
    expect(cluster.object("node-2")).toEqual(nodes[1]);
  });

  test("changes nothing without a snapshot", async ({ host, cluster }) => {
    cluster.setObjects(...nodes, pod("web"));
    cluster.fail("snapshot");
    expect(await stopWorkloads(host)).toEqual(refusal("Could not save a snapshot"));
    expect(cluster.takeCalls()).toEqual([]);
  });

  test("resumes after a kill with no second snapshot, and prunes only its own", async ({
    host,
    cluster,
  }) => {
    const older = [
      "1Z-before-etcd-3.7.1.db",
      "2Z-before-hibernation.db",
      "3Z-before-hibernation.db",
    ].map((name) => `2000${name}`);
    for (const name of older) host.write(`backups/snapshots/${name}`);
    cluster.setObjects(...nodes, dns, pod("web"));
    cluster.killAt("delete dns");
    expect((await stopWorkloads(host)).status).toBeNull();
    cluster.takeCalls();

    expect(await stopWorkloads(host)).toEqual(quiet);
    expect(cluster.takeCalls()).toEqual(["delete dns"]);
    expect(cluster.list("backups/snapshots")).toEqual([
      older[0],
      older[2],
      expect.stringMatching(/-before-hibernation\.db$/),
    ]);
  });

  test.for([
    {
      why: /shop\/web\nThese pods did not end within 50 seconds/,
      objects: [pod("web", { fate: "stuck" })],
    },
    {
      why: /shop\/slice\nThese EndpointSlices still list/,
      objects: [pod("web"), endpoints("stuck")],
    },
    { why: /Could not cordon every node/, objects: [pod("web")], failing: ["patch node"] },
  ])(
    "leaves the add-ons running after $why",
    async ({ why, objects, failing = [] }, { host, cluster }) => {
      cluster.setObjects(...nodes, dns, ...objects);
      cluster.fail(...failing);
      expect(await stopWorkloads(host)).toEqual(refusal(why));
      expect(cluster.takeCalls()).not.toContain("delete dns");
    },
  );

  test("does not wait for a pod on a dead node", async ({ host, cluster }) => {
    cluster.setObjects(node("node-1", { ready: "Unknown" }), pod("web", { fate: "stuck" }));
    expect(await stopWorkloads(host)).toEqual(quiet);
  });

  test("removes a stale attachment, but no volume and no attachment in use", async ({
    host,
    cluster,
  }) => {
    const user = pod("bare", {
      owner: "",
      volumes: [{ persistentVolumeClaim: { claimName: "used" } }],
    });
    cluster.setObjects(...nodes, user, ...attachedVolume("used"), ...attachedVolume("stale"));
    expect(await stopWorkloads(host)).toEqual({
      status: 0,
      output: expect.stringContaining("Removed the stale VolumeAttachments stale-attachment."),
    });
    const left = cluster.objects.filter(({ kind }) => kind.includes("Volume"));
    expect(left).toEqual([...attachedVolume("used"), attachedVolume("stale")[0]]);
  });
});

describe("stopping a node", () => {
  test("goes from the top down, and keeps every file", async ({ host, cluster }) => {
    cluster.start("web");
    for (const [part, stopped, state] of [
      ["controllers", ["kube-controller-manager", "kube-scheduler"], "drowsy"],
      ["api", ["kube-apiserver"], "drowsy"],
      ["all", ["etcd", "web"], "asleep"],
      ["all", [], "asleep"],
    ]) {
      expect(await sleep(host, part)).toEqual(quiet);
      expect(cluster.takeCalls()).toEqual([
        "disable kubelet",
        ...stopped.map((name) => `stop ${name}`),
      ]);
      expect(host.lines("keelson/asleep")).toEqual([state]);
    }
    expect(cluster.list("etc/kubernetes/manifests")).toHaveLength(staticPods.length);
    expect(host.read(liveDatabase)).toBe(database({ revision: 9 }));
  });

  test("is marked before anything stops, so that a killed run shows and resumes", async ({
    host,
    cluster,
  }) => {
    cluster.killAt("disable kubelet");
    expect((await sleep(host, "all")).status).toBeNull();
    expect(host.lines("keelson/asleep")).toEqual(["drowsy"]);
    expect(await sleep(host, "all")).toEqual(quiet);
    expect([cluster.running, host.lines("keelson/asleep")]).toEqual([[], ["asleep"]]);
  });

  test("does not count as asleep while a container runs", async ({ host, cluster }) => {
    cluster.start("web");
    cluster.fail("stop web");
    expect(await sleep(host, "all")).toEqual(refusal("Containers still run on node-1"));
    expect(host.lines("keelson/asleep")).toEqual(["drowsy"]);
  });

  test("counts as asleep with containerd down only if no container has outlived it", async ({
    host,
    cluster,
  }) => {
    const task = "run/containerd/io.containerd.runtime.v2.task/k8s.io/database/init.pid";
    host.remove("keelson/units");
    host.write(task);
    cluster.fail("crictl");
    expect(await sleep(host, "all")).toEqual(refusal("Containers still run on node-1"));
    expect(host.lines("keelson/asleep")).toEqual(["drowsy"]);

    host.remove(task);
    expect((await sleep(host, "all")).status).toBe(0);
    expect(host.lines("keelson/asleep")).toEqual(["asleep"]);
  });
});
