import { expect } from "vitest";
import { node, pod, quiet, refusal, test } from "../../../fixtures/hosts/fake-control-plane.ts";
import { claim, type FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const labels = { "maintenance.keelson.io/restart": "true" };
const labelled = (name: string, options = {}) => pod(name, { labels, ...options });
const restart = (host: FakeHost, request = "monday") =>
  host.run("restart/restart.sh", [claim, request]);
const evictions = (cluster) => cluster.takeCalls().filter((call) => call.startsWith("evict "));

test("another cluster's host is left alone", async ({ host, cluster }) => {
  const outcome = await host.run("restart/restart.sh", ["cluster-2/node-1", "monday"]);
  expect(outcome).toEqual(refusal("This host is not node node-1 of this stack's cluster"));
  expect(cluster.takeCalls()).toEqual([]);
});

test("labelled pods are evicted once for each request, whichever host runs it", async ({
  host,
  cluster,
}) => {
  cluster.setObjects(node("node-1"), labelled("a"), labelled("b"), pod("unlabelled"));
  expect(await restart(host)).toEqual(quiet);
  expect(evictions(cluster)).toEqual(["evict a", "evict b"]);

  host.remove("keelson/units/restart");
  expect(await restart(host)).toEqual(quiet);
  expect(evictions(cluster)).toEqual([]);
  expect(await restart(host, `friday's "$(run)"`)).toEqual(quiet);
  expect(evictions(cluster)).toEqual(["evict a", "evict b"]);
});

test("pods that nothing would replace stay, and the user's own are named", async ({
  host,
  cluster,
}) => {
  cluster.setObjects(
    ...[
      node("node-1"),
      node("dead", { ready: "Unknown" }),
      labelled("stranded", { nodeName: "dead" }),
    ],
    ...[labelled("bare", { owner: "" }), labelled("static", { owner: "Node/node-1" })],
    labelled("etcd", { owner: "Node/node-1", labels: { ...labels, "keelson.io/digest": "a" } }),
  );
  expect(await restart(host)).toEqual({
    status: 0,
    output: "Not restarted, since no controller would replace them: shop/bare, shop/static.\n",
  });
  expect(evictions(cluster)).toEqual([]);
});

test.for([
  { fate: "broken", why: "a is not ready" },
  { fate: "stuck", why: "a is still shutting down" },
])(
  "the restart stops, also in the next run, where $why",
  async ({ fate, why }, { host, cluster }) => {
    cluster.setObjects(node("node-1"), labelled("a", { fate }), labelled("b"));
    expect(await restart(host)).toEqual(refusal(new RegExp(`${why}.*stopped at shop/a`, "s")));
    expect(await restart(host)).toEqual(refusal(why));
    expect(evictions(cluster)).not.toContain("evict b");
  },
);

test("a pod whose eviction is refused stays", async ({ host, cluster }) => {
  cluster.setObjects(node("node-1"), labelled("a"), labelled("b"));
  cluster.fail("evict a");
  expect(await restart(host)).toEqual(refusal("The restart stopped at shop/a"));
  expect(cluster.takeCalls()).toEqual(["patch configmap keelson-restarts"]);
});

test("a killed restart resumes, and spares the successors", async ({ host, cluster }) => {
  cluster.setObjects(node("node-1"), labelled("a"), labelled("b"));
  cluster.killAt("evict b");
  expect((await restart(host)).status).toBeNull();
  expect(evictions(cluster)).toEqual(["evict a"]);
  expect(await restart(host)).toEqual(quiet);
  expect(evictions(cluster)).toEqual(["evict b"]);
});

test("an eviction is tried again after a moment without the API", async ({ host, cluster }) => {
  cluster.setObjects(node("node-1"), labelled("a"));
  host.write("outage", "create --request-timeout\nget pods\n");
  expect(await restart(host)).toEqual(quiet);
  expect([evictions(cluster), host.read("outage")]).toEqual([["evict a"], ""]);
});
