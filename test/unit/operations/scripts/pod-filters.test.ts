import { execFileSync } from "node:child_process";
import { afterAll, describe, expect, test } from "vitest";
import { FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const host = new FakeHost();
host.linkScripts("hibernation", "restart");
afterAll(() => host.remove("."));

function jq(module: string, filter: string, items: object[]): string[] {
  const input = JSON.stringify({ items });
  const modules = ["host/pods", module].map((name) => host.read(`keelson/bin/${name}.jq`));
  const words = ["--raw-output", modules.join("") + filter];
  return execFileSync("jq", words, { input, encoding: "utf8" }).split("\n").filter(Boolean);
}

const ready = (status) => ({ conditions: [{ type: "Ready", status }] });
const node = (name, status = "True", rest = {}) => ({
  kind: "Node",
  metadata: { name },
  status: ready(status),
  ...rest,
});
const nodes = [node("alive"), node("dead", "Unknown")];

function pod(name, owner, { metadata = {}, spec = {}, status = {} } = {}) {
  const ownerReferences = owner && [{ controller: true, kind: owner, uid: owner }];
  return {
    kind: "Pod",
    metadata: { name, uid: `uid-${name}`, namespace: "shop", ownerReferences, ...metadata },
    spec: { nodeName: "alive", containers: [{ image: "web" }], ...spec },
    status: { phase: "Running", ...ready("True"), ...status },
  };
}
const namesIn = (lines) => lines.map((line) => line.split(" ")[2]);

describe("a hibernation", () => {
  const ask = (filter, items) => jq("hibernation/workloads", filter, items);

  test("deletes only pods that come back, and last those that others need", () => {
    const pods = [
      ...["ReplicaSet", "DaemonSet", "Node", undefined].map((owner) => pod(String(owner), owner)),
      pod("done", "Job", { status: { phase: "Succeeded" } }),
      pod("pending", "ReplicaSet", { spec: { nodeName: undefined } }),
      pod("dns", "ReplicaSet", { metadata: { namespace: "kube-system" } }),
      pod("csi", "StatefulSet", {
        spec: { containers: [{ image: "sig-storage/csi-attacher:v4" }] },
      }),
    ];
    expect(namesIn(ask("workloads", pods))).toEqual(["ReplicaSet"]);
    expect(namesIn(ask("add_ons", pods))).toEqual(["ReplicaSet", "dns", "csi"]);
  });

  test("waits neither for a pod on a dead node nor for a successor", () => {
    const pods = [
      pod("slow", "Job"),
      pod("new", "Job"),
      pod("lost", "Job", { spec: { nodeName: "dead" } }),
    ];
    const deleted = '"uid-slow shop slow\\nuid-lost shop lost\\n"';
    expect(ask(`remaining(${deleted})`, [...nodes, ...pods])).toEqual(["shop/slow"]);
  });

  test("takes no attachment for stale that a pod on that node uses", () => {
    const volumes = [
      { persistentVolumeClaim: { claimName: "data" } },
      { name: "tmp", ephemeral: {} },
    ];
    const volume = (name) => ({
      kind: "PersistentVolume",
      metadata: { name },
      spec: { claimRef: { namespace: "shop", name } },
    });
    const attachment = (name, nodeName = "alive") => ({
      kind: "VolumeAttachment",
      metadata: { name: `${name}@${nodeName}` },
      spec: { nodeName, source: { persistentVolumeName: name } },
    });
    const names = ["data", "bare-tmp", "idle"];
    const items = [
      pod("bare", undefined, { spec: { volumes } }),
      ...names.map(volume),
      ...names.map((name) => attachment(name)),
    ];
    expect(ask("unused_attachments", [...items, attachment("data", "dead")])).toEqual([
      "idle@alive",
      "data@dead",
    ]);
  });

  test("has its cordons lifted by the roster, also on a machine that joined by itself", () => {
    const theirs = node("theirs", "True", { spec: { unschedulable: true } });
    const [line, ...others] = ask("cordons", [node("open"), theirs]);
    expect([line.split(" ")[0], others]).toEqual(["open", []]);
    const patch = JSON.parse(line.split(" ")[1]);
    const cordoned = { ...patch, metadata: { ...patch.metadata, name: "open" } };
    expect(jq("host/roster", "patches({}; {}; {})", [cordoned, theirs])).toEqual([
      'open\t{"metadata":{"annotations":{"keelson.io/hibernated":null}},"spec":{"unschedulable":null}}',
    ]);
  });
});

describe("a maintenance restart", () => {
  const ask = (filter, items) => jq("restart/pods", filter, [...nodes, ...items]);
  const metadata = { labels: { "maintenance.keelson.io/restart": "true" } };

  test("evicts no mirror pod, bare pod, or pod without the label", () => {
    const owners = ["ReplicaSet", "DaemonSet", "Node", undefined];
    const pods = [
      ...owners.map((owner) => pod(String(owner), owner, { metadata })),
      pod("plain", "Job"),
    ];
    expect(namesIn(ask("due", pods))).toEqual(["ReplicaSet", "DaemonSet"]);
    expect(ask("skipped", pods)).toEqual(["shop/Node", "shop/undefined"]);
  });

  const unready = { status: ready("False") };
  test.each([
    [[pod("old", "Set"), pod("next", "Set")], ["old is still shutting down."]],
    [[pod("next", "Set"), pod("other", "Job")], ["No pod has taken its place."]],
    [[pod("next", "Set"), pod("new", "Set", unready)], ["new is not ready."]],
    [[pod("next", "Set", unready), pod("new", "Set")], []],
  ])("goes on only when the successor is ready (%#)", (pods, obstacles) => {
    expect(ask('obstacles("uid-old"; "Set"; 2; "uid-old\\nuid-next\\n")', pods)).toEqual(obstacles);
  });
});
