// What needs a real API server's field managers is in test/contract/restored-objects.test.ts.
import { expect, test } from "vitest";
import { entryOf, Inventory } from "../../../components/api/drift/inventory.ts";
import { Reconciler } from "../../../components/api/drift/reconciler.ts";
import { appliedOf, manager, ownedBy, owner } from "../../fixtures/api-objects.ts";
import { fakeApi } from "../../fixtures/fake-object-api.ts";

const made = (kind, name, metadata = {}, more = {}) =>
  ownedBy(
    {
      apiVersion: kind.endsWith("Binding") ? "rbac.authorization.k8s.io/v1" : "v1",
      kind,
      metadata: { name, uid: `uid-${name}`, ...metadata },
      ...more,
    },
    owner(manager, { "f:data": {} }),
  );
const configMap = (name, metadata = {}) =>
  made("ConfigMap", name, { namespace: "default", ...metadata });

async function runOn(send, known = {}) {
  const all = { findings: [], foreign: [], earlier: [], restores: ["monday"], ...known };
  return new Reconciler(await Inventory.read(send), all, send, false);
}

/** An API that has `live`, and an inventory from before the restore that lists `listed`. */
async function snapshotWith(live, listed = live) {
  const api = fakeApi(...live);
  const objects = listed.map((each) => entryOf(each, manager));
  await (await Inventory.read(api.send)).write({ isComplete: true, restores: [], objects });
  api.writes.length = 0;
  return api;
}

test("only what the stack made, no longer declares and does not keep is deleted", async () => {
  const [stray, declared, inState, users, unlisted] = [
    "stray",
    "declared",
    "in-state",
    "users",
    "unlisted",
  ].map((name) => configMap(name));
  const binding = made("ClusterRoleBinding", "binding");
  const listed = [stray, declared, inState, users, binding, made("Namespace", "shop")];
  const { send, writes } = await snapshotWith(
    [...listed, unlisted, configMap("reused", { uid: "another" })],
    [...listed, configMap("reused"), configMap("gone"), { ...stray, kind: "Retired" }],
  );
  const run = await runOn(send, {
    findings: [{ applied: appliedOf(inState) }],
    foreign: [entryOf(users)],
  });
  run.declare({ ...declared, metadata: { name: "declared" } });
  run.declare({ ...binding, metadata: { name: "binding", namespace: "shop" } });
  expect((await run.prune()).deleted).toEqual(["ConfigMap default/stray"]);
  expect(writes).toEqual(["DELETE stray"]);
});

test("a restore stays open until a run has recorded its end, and an unchanged run writes nothing", async () => {
  const { send, writes } = await snapshotWith([]);
  const interrupted = await runOn(send);
  await interrupted.announce(configMap("new"));
  const next = await runOn(send);
  expect(next.isRestoreOpen).toBe(true);
  await next.record();
  writes.length = 0;
  const last = await runOn(send);
  await last.record();
  expect([last.isRestoreOpen, writes]).toEqual([false, []]);
});

test("an object of a run that failed is known to a later restore", async () => {
  const { send, writes } = await snapshotWith([]);
  const manifest = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "new" } };
  await (await runOn(send)).announce(manifest);
  const path = "/api/v1/namespaces/default/configmaps/new";
  await send({ method: "PATCH", path, body: JSON.stringify(configMap("new")) });
  await (await runOn(send)).prune();
  expect(writes.at(-1)).toBe("DELETE new");
});

test.each([undefined, "{", '{"objects": 1}'])(
  "without a usable inventory (%s), what is known goes and other grants are named",
  async (inventory) => {
    const description = btoa("bootstrapTokens.a in Keelson's stack file");
    const { send } = fakeApi(
      made("ConfigMap", "keelson-objects", { namespace: "kube-system" }, { data: { inventory } }),
      configMap("earlier"),
      configMap("unknown"),
      made("Secret", "token", { namespace: "kube-system" }, { data: { description } }),
      ...["keelson:bootstrap-request", "someones"].map((name) => made("ClusterRoleBinding", name)),
    );
    const run = await runOn(send, { earlier: [entryOf(configMap("earlier"))] });
    const { deleted, unclaimed } = await run.prune();
    expect([deleted.sort(), unclaimed]).toEqual([
      [
        "ClusterRoleBinding keelson:bootstrap-request",
        "ConfigMap default/earlier",
        "Secret kube-system/token",
      ],
      ["ClusterRoleBinding someones"],
    ]);
  },
);
