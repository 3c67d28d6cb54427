import { beforeEach, expect, test, vi } from "vitest";
import { planHooks } from "../../../../../components/cluster-services/addons/hooks/plan.ts";
import { filesOf } from "../../../../../components/cluster-services/addons/hooks/release.ts";
import { planRemoval } from "../../../../../components/cluster-services/addons/hooks/removal.ts";
import { hookApi, hookOf, objectOf } from "../../../../fixtures/hook-api.ts";

vi.mock(
  "../../../../../components/cluster-services/addons/hooks/release.ts",
  async (importOriginal) => ({
    ...(await importOriginal()),
    filesOf: vi.fn(),
  }),
);

const events = [
  "pre-install",
  "post-install",
  "pre-upgrade",
  "post-upgrade",
  "pre-rollback",
  "test",
];
const deployment = objectOf("Deployment", "shop");
const crd = objectOf("CustomResourceDefinition", "widgets");

let cluster, chart, release, renderings;
beforeEach(() => {
  cluster = hookApi();
  renderings = [];
  chart = [deployment, ...events.map((event) => hookOf("Job", event, event))];
  const source = { repository: "https://charts.example", name: "shop", version: "1.0.0" };
  const names = { addon: "shop", namespace: "shop", release: "shop" };
  release = { ...names, source, values: { a: 1, b: 2 }, secrets: [], timeout: 600, skipHooks: [] };
  const files = async () => new Map([["all", Buffer.from(JSON.stringify(chart))]]);
  vi.mocked(filesOf).mockReset().mockImplementation(files);
});

async function template({ files, action, revision, withCrds }) {
  renderings.push(`${action} ${revision}`);
  return [...(withCrds && release.hasCrds ? [crd] : []), ...JSON.parse(files.get("all"))];
}

const plan = (isKnown = true) => planHooks(release, { ...cluster.args, template, isKnown });
const created = () =>
  cluster.writes.splice(0).flatMap((text) => /^create (.*)/.exec(text)?.[1] ?? []);

async function up(isKnown = true) {
  created();
  const { before, after } = await plan(isKnown);
  await before?.run();
  cluster.put(deployment, "pulumi-kubernetes-0a1b2c3d");
  await after?.()?.run();
  return created();
}

test("install hooks run once, and upgrade hooks at each change of the values or version", async () => {
  expect(await up(false)).toEqual(["pre-install", "post-install"]);
  release.values = { b: 2, a: 1 };
  release.timeout = 5;
  expect(await plan()).toEqual({});
  expect(filesOf).toHaveBeenCalledOnce();

  release.values.a = 2;
  expect(await up()).toEqual(["pre-upgrade", "post-upgrade"]);
  release.source.version = "0.9.0";
  expect(await up()).toEqual(["pre-upgrade", "post-upgrade"]);
  expect([...new Set(renderings)]).toEqual(["install 1", "upgrade 2", "upgrade 3"]);
  expect(await plan()).toEqual({});
});

test("a plan lists its hooks and writes nothing", async () => {
  const { before, after } = await plan(false);
  expect([before.hooks, after().hooks]).toEqual([
    ["pre-install Job shop/pre-install"],
    ["post-install Job shop/post-install"],
  ]);
  expect(before.notes.join()).toContain("rollback hooks never run: Job shop/pre-rollback");
  expect(cluster.objects.size).toBe(0);
});

test.each([
  ["pre-install", {}, ["pre-install", "post-install"]],
  ["post-install", {}, ["post-install"]],
  ["post-install", { values: {} }, ["pre-upgrade", "post-install"]],
  ["post-install", { skipHooks: ["post-install"] }, []],
])("after %s has failed, and with the edit %j, the next run has %j", async (event, edit, next) => {
  cluster.outcomes[event] = "fails";
  await expect(up(false)).rejects.toThrow(`its ${event} hooks stopped`);
  cluster.outcomes[event] = "succeeds";
  Object.assign(release, edit);
  expect(await up()).toEqual(next);
  expect(await plan()).toEqual({});
});

test("an edit that failed its pre-upgrade hook and was taken back leaves nothing to do", async () => {
  await up(false);
  cluster.outcomes["pre-upgrade"] = "fails";
  release.values.a = 2;
  await expect(up()).rejects.toThrow("pre-upgrade");
  release.values.a = 1;
  expect(await plan()).toEqual({});
});

test("a chart that was installed without its hooks gets its upgrade hooks, once", async () => {
  cluster.put(deployment, "pulumi-kubernetes-0a1b2c3d");
  expect((await plan(false)).before.notes.join()).toContain(
    "these install hooks do not run: Job shop/pre-install, Job shop/post-install.",
  );
  expect(await up(false)).toEqual(["pre-upgrade", "post-upgrade"]);
  expect(await plan()).toEqual({});
});

test("someone else's object of the same name does not make it an upgrade", async () => {
  cluster.put(deployment, "kubectl-create");
  expect(await up(false)).toEqual(["pre-install", "post-install"]);
});

test("a new stack trusts a restored record only while the chart's objects are there", async () => {
  await up(false);
  expect(await up(false)).toEqual([]);
  cluster.objects.delete("deployments/shop");
  cluster.outcomes["pre-install"] = "fails";
  await expect(up(false)).rejects.toThrow("pre-install");
  cluster.outcomes["pre-install"] = "succeeds";
  expect(await up()).toEqual(["pre-install", "post-install"]);
});

test("the crds/ folder goes before the hooks, and its fields are left to the chart", async () => {
  release.hasCrds = true;
  expect(await up(false)).toEqual(["widgets", "pre-install", "post-install"]);
  const { managedFields } = cluster.objects.get("customresourcedefinitions/widgets").metadata;
  expect(managedFields.map(({ fieldsV1 }) => Object.keys(fieldsV1))).toEqual([["f:metadata"]]);
});

test("a chart without hooks is not rendered", async () => {
  chart = [deployment];
  expect([await up(false), renderings, await plan()]).toEqual([[], [], {}]);
});

test("a hook of an unknown kind is refused by name, unless it is skipped", async () => {
  chart.push(hookOf("Job", "old", "pre-install,crd-install"));
  await expect(plan(false)).rejects.toThrow('cannot run: Job shop/old ("crd-install").');
  release.skipHooks = ["unknown"];
  await expect(plan(false)).resolves.toHaveProperty("before");
});

const removal = (settings) =>
  planRemoval({ ...release, ...settings }, { ...cluster.args, secrets: new Set() });

test.each([
  [{}, /pre-delete hooks.*Job shop\/wipe\..*post-delete hooks.*Job shop\/sweep\./],
  [{ runPreDeleteHooks: true }, /yet\. It has post-delete hooks, which cannot run/],
  [{ skipHooks: ["post-delete"] }, /may delete data: Job shop\/wipe/],
])("with %j, the removal of a chart with delete hooks is refused", async (settings, text) => {
  chart.push(hookOf("Job", "wipe", "pre-delete"), hookOf("Job", "sweep", "post-delete"));
  expect(await up(false)).toEqual(["pre-install", "post-install"]);
  await expect(removal(settings)).rejects.toThrow(text);
});

test.each([
  [{ runPreDeleteHooks: true }, ["wipe"]],
  [{ skipHooks: ["pre-delete"] }, []],
])("with %j, a removal runs %j and forgets the release", async (settings, ran) => {
  chart.push(hookOf("Job", "wipe", "pre-delete"));
  await up(false);
  await (await removal(settings)).run();
  expect(created()).toEqual(ran);
  expect(await removal(settings)).toBeUndefined();
});
