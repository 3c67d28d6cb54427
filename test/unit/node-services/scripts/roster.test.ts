import { createHash } from "node:crypto";
import { describe, expect } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

test("the roster reports each kubelet's version without a vendor's suffix", async ({ host }) => {
  host.copyScripts("node");
  host.write("keelson/rollout.env");
  host.settle("roster", { DRIVER: "node/roster.sh" });
  host.write(`keelson/units/roster/good/files${host.keelson}/roster.json`, "{}");
  const versions = {
    a: "v1.34.3",
    b: "v1.33.4+vendor.1",
    c: "v1.35.0-rc.1",
    d: "",
    e: "v1.34.3\na v1.20.0",
  };
  const items = Object.entries(versions).map(([name, kubeletVersion]) => ({
    metadata: { name },
    status: { nodeInfo: { kubeletVersion } },
  }));
  host.fake("kubectl", `printf %s '${JSON.stringify({ items })}'`);
  const { status, output } = await host.drive("roster", "report");
  expect([status, ...output.split("\n").slice(0, -1)]).toEqual([
    0,
    "fact\tkubelet\ta\t1.34.3",
    "fact\tkubelet\tb\t1.33.4",
    "fact\tkubelet\tc\t1.35.0-rc.1",
    "fact\tkubelet\td\t",
    "fact\tkubelet\te\t1.34.3",
  ]);
});

describe("what Keelson set on a Node", () => {
  const annotation = "keelson.io/managed";
  const digestLabel = "node-restriction.kubernetes.io/keelson-managed";
  const digestOf = (record: object) =>
    createHash("sha224").update(JSON.stringify(record)).digest("hex");
  const none = { labels: {}, taints: [] };
  const taint = { key: "quarantine", effect: "NoSchedule" };
  const all = {
    labels: { rack: "1", "node-restriction.kubernetes.io/pci": "no", "k8s.io/a": "" },
    taints: [taint],
  };
  const allRemoved = Object.fromEntries(Object.keys(all.labels).map((key) => [key, null]));

  const node = (name: string, text: string, labels: object = {}, taints = [taint]) => ({
    metadata: { name, annotations: { [annotation]: text }, labels: { ...all.labels, ...labels } },
    spec: { podCIDR: "10.244.0.0/24", taints },
  });

  /** Returns the patches, by the Node's name. */
  async function patch(host: FakeHost, items: object[], wanted: object, applied = wanted) {
    host.write("nodes", JSON.stringify({ items }));
    host.write(
      `keelson/units/roster/good/files${host.keelson}/roster.json`,
      JSON.stringify(applied),
    );
    host.write(`next/files${host.keelson}/roster.json`, JSON.stringify(wanted));
    expect(await host.drive("roster", "SET=next; patch_nodes")).toEqual({ status: 0, output: "" });
    return Object.fromEntries(host.lines("patches").map((line) => JSON.parse(line)));
  }

  test.beforeEach(({ host }) => {
    host.copyScripts("node");
    host.write("keelson/rollout.env");
    host.settle("roster", { DRIVER: "node/roster.sh" });
    host.fake(
      "kubectl",
      `if [ $5 = get ]; then cat nodes; else printf '["%s", %s]\\n' $7 "$(cat)" >>patches; fi`,
    );
  });

  test("counts as nothing if the annotation is malformed, and no other node waits", async ({
    host,
  }) => {
    const texts = [
      ...[
        "",
        "{",
        "null",
        "7",
        "nan",
        '"a"',
        "[1]",
        "{} {}",
        "[".repeat(5000),
        '{"labels":7,"taints":7}',
      ],
      ...['{"labels":["rack"],"taints":[7]}', '{"taints":{"a":1}}', '{"labels":{"not a key!":1}}'],
    ];
    const items = texts.map((text, at) =>
      node(`n${at}`, text, at % 2 ? { [digestLabel]: "a" } : {}),
    );
    const wanted = { labels: { zone: "b" }, taints: [] };
    const roster = Object.fromEntries(items.map(({ metadata }) => [metadata.name, wanted]));
    const patches = await patch(host, items, roster);
    expect(Object.values(patches)).toEqual(
      texts.map(() => ({
        metadata: {
          resourceVersion: null,
          annotations: { [annotation]: JSON.stringify(wanted) },
          labels: { zone: "b", [digestLabel]: digestOf(wanted) },
        },
        spec: { taints: [taint] },
      })),
    );
    expect((await host.drive("roster", "ask differing")).output.split("\n").slice(0, -1)).toEqual(
      Object.keys(roster),
    );
  });

  test.for([{}, { [digestLabel]: digestOf(none) }])(
    "is not learned from a forged annotation, beside %j",
    async (labels, { host }) => {
      const { a } = await patch(host, [node("a", JSON.stringify(all), labels)], { a: none });
      expect(a.metadata.labels).toEqual({ rack: null, [digestLabel]: null });
      expect(a.spec.taints).toEqual([taint]);
    },
  );

  test.for([
    // As after a restore.
    {
      by: "the annotation's digest",
      text: all,
      labels: { [digestLabel]: digestOf(all) },
      applied: none,
    },
    { by: "the last roster, on a Node without a digest", text: all, labels: {}, applied: all },
    { by: "the last roster, though the kubelet denies it", text: none, labels: {}, applied: all },
  ])("is known by $by", async ({ text, labels, applied }, { host }) => {
    const items = [node("a", JSON.stringify(text), labels)];
    const { a } = await patch(host, items, { a: none }, { a: applied });
    expect(a.metadata.labels).toEqual({ ...allRemoved, [digestLabel]: null });
    expect(a.spec.taints).toEqual([]);
  });

  test("gets its digest once, and is healthy without it", async ({ host }) => {
    const text = JSON.stringify(all);
    const items = [node("a", text), node("b", text, { [digestLabel]: digestOf(all) })];
    const patches = await patch(host, items, { a: all, b: all });
    expect(Object.keys(patches)).toEqual(["a"]);
    expect(patches.a.metadata.labels[digestLabel]).toBe(digestOf(all));
    expect(await host.drive("roster", "healthy && started")).toEqual({ status: 0, output: "" });
  });

  test("is unhealthy once a label or a taint is gone", async ({ host }) => {
    const text = JSON.stringify(all);
    await patch(host, [node("a", text, { rack: "2" }), node("b", text, {}, [])], {
      a: all,
      b: all,
    });
    expect((await host.drive("roster", "healthy")).output).toMatch(/taints: a b\n$/);
  });
});
