import { hash } from "node:crypto";
import { beforeEach, expect, test } from "vitest";
import { Api } from "../../../../../components/cluster-services/addons/hooks/api.ts";
import { hooksFor } from "../../../../../components/cluster-services/addons/hooks/hook.ts";
import {
  redact,
  valuesOfSecrets,
  wordsFromSecrets,
} from "../../../../../components/cluster-services/addons/hooks/redact.ts";
import { runHooks } from "../../../../../components/cluster-services/addons/hooks/run.ts";
import { describe } from "../../../../../components/workload/api-object.ts";
import { hookApi, hookOf, objectOf } from "../../../../fixtures/hook-api.ts";

let cluster;
beforeEach(() => void (cluster = hookApi()));

const hook = (kind, name, policy?) => hookOf(kind, name, "pre-install", { policy });
const run = (...hooks) => runHooks("pre-install", hooks, cluster.args);

test("hooks go by weight, then name, then Helm's order of kinds", () => {
  const rendered = [
    hookOf("ServiceAccount", "b", "pre-install"),
    hookOf("ConfigMap", "z", "post-install, Pre-Install", { weight: "-10" }),
    hookOf("Job", "b", "pre-install", { weight: "1.5" }),
    hookOf("Job", "ten", "pre-install,test", { weight: "10" }),
    hookOf("Job", "two", "pre-install", { weight: "2" }),
    hookOf("Job", "a", "pre-install"),
    hookOf("Pod", "test", "test"),
    objectOf("Job", "plain"),
  ];
  expect(hooksFor("pre-install", rendered).map(describe).join().replaceAll("shop/", "")).toBe(
    "ConfigMap z,Job a,ServiceAccount b,Job b,Job two,Job ten",
  );
});

test("by default a hook stays until it next runs", async () => {
  await run(hook("ConfigMap", "a"));
  await run(hook("ConfigMap", "a"));
  expect(cluster.writes).toEqual(["create a", "delete a", "create a"]);
});

test("hook-succeeded deletes only once all have succeeded, from the last to the first", async () => {
  await run(hook("ServiceAccount", "a", "hook-succeeded"), hook("Job", "b", "hook-succeeded"));
  expect(cluster.writes).toEqual(["create a", "create b", "delete b", "delete a"]);
});

test.each([
  ["hook-succeeded", ["create a", "create b", "delete a"]],
  ["hook-failed", ["create a", "create b", "delete b", "delete a"]],
])("a failure with %s stops the rest, has the log, and can run again", async (policy, writes) => {
  cluster.outcomes.b = "fails";
  cluster.put(objectOf("Pod", "b-x", {}, { spec: { containers: [{ name: "main" }] } }));
  cluster.logs["b-x"] = "no database\n";
  const hooks = [hook("Secret", "a", "hook-succeeded"), hook("Job", "b", policy), hook("Job", "c")];
  await expect(run(...hooks)).rejects.toThrow(
    "its pre-install hooks stopped: Job shop/b failed (BackoffLimitExceeded).\nThe log of b-x, container main:\n  no database\n",
  );
  expect(cluster.writes).toEqual(writes);
  delete cluster.outcomes.b;
  await run(...hooks);
  expect(cluster.writes).toContain("create c");
});

test("a Pod is awaited too, and one that does not end is told of with its warnings", async () => {
  const pod = (name) => ({ ...hook("Pod", name), spec: { containers: [] } });
  Object.assign(cluster.outcomes, { a: "fails", b: "hangs" });
  await expect(run(pod("a"))).rejects.toThrow("Pod shop/a failed.");
  cluster.put(objectOf("Event", "e", {}, { reason: "Failed", message: "ErrImagePull" }));
  cluster.args.timeout = 0;
  await expect(run(pod("b"))).rejects.toThrow(/timeout of 0 seconds\.\nFailed: ErrImagePull/);
});

test("a Job that deletes itself at once is judged by how it ended", async () => {
  Object.assign(cluster.outcomes, { a: "vanishes", b: "fails and vanishes" });
  await expect(run(hook("Job", "a"), hook("Job", "b"))).rejects.toThrow("Job shop/b failed");
});

test("a hook may have a generated name", async () => {
  const job = hook("Job", undefined, "hook-succeeded");
  await run({ ...job, metadata: { ...job.metadata, generateName: "migrate-" } });
  expect(cluster.writes).toEqual(["create migrate-1", "delete migrate-1"]);
});

test.each(["PersistentVolumeClaim", "CustomResourceDefinition"])(
  "no policy deletes a %s",
  async (kind) => {
    await run(hook(kind, "a", "before-hook-creation,hook-succeeded"));
    await run(hook(kind, "a", "before-hook-creation,hook-succeeded"));
    expect(cluster.writes).toEqual(["create a"]);
  },
);

test("an object that no hook made is not deleted", async () => {
  cluster.put(objectOf("Secret", "theirs"), "kubectl-create");
  cluster.put(hook("Secret", "declared"), "pulumi-kubernetes-0a1b2c3d");
  await expect(run(hook("Secret", "declared"), hook("Secret", "theirs"))).rejects.toThrow(
    "Secret shop/theirs exists, and no hook made it.",
  );
  expect(cluster.writes).toEqual([]);
  expect(cluster.said).toEqual(["Secret shop/declared exists, and stays as it is."]);
});

test("a kind that the API does not serve is refused by name", async () => {
  await expect(run(hook("Widget", "a"))).rejects.toThrow("Widget shop/a cannot be made");
});

test("deleting a hook spares an object that has taken its name since", async () => {
  const earlier = cluster.put(hook("ConfigMap", "a"));
  const later = cluster.put(objectOf("ConfigMap", "a"));
  await cluster.args.api.delete(earlier);
  expect([...cluster.objects.values()]).toEqual([later]);
});

test("a request that gets no answer is sent again", async () => {
  let count = 0;
  const send = (request) =>
    ++count % 2 ? Promise.reject(new Error("away")) : cluster.send(request);
  cluster.args.api = new Api(send, 0);
  await run(hook("Job", "a"));
  expect(cluster.writes).toEqual(["create a"]);
});

test("secrets are hidden as they are, quoted, in base64 and in a URL", () => {
  const secret = objectOf("Secret", "a", {}, { data: { key: btoa('p@ss"word'), on: btoa("1") } });
  const secrets = ["secret", ...valuesOfSecrets([secret])];
  const log = `1 p@ss"word p@ss\\"word ${btoa('p@ss"word')} db://p%40ss%22word@x \u001b[1msecret`;
  expect(redact(log, secrets)).toBe("1 [secret] [secret] [secret] db://[secret]@x [secret]");
});

test("a secret is hidden in another case, as a checksum, and inside a longer base64", () => {
  const secret = "open sesame!";
  for (const form of [secret.toUpperCase(), hash("sha256", secret), "open+sesame%21"])
    expect(redact(`a ${form} b`, [secret])).toBe("a [secret] b");
  for (const user of ["a", "ab", "abc"])
    expect(redact(btoa(`${user}:${secret}@db`), [secret])).toMatch(/^\w{2,6}\[secret\][\w=]{4,8}$/);
});

test("the words that a template has made up count as secrets, if the add-on has any", () => {
  const files = new Map([["job", Buffer.from("migrate --url=db://{{ rot13 .Values.key }}@")]]);
  const objects = [{ args: ["migrate --url=db://frfnzr@shop-primary"] }];
  const wordsFor = (secrets) =>
    wordsFromSecrets(objects, files, { secrets, openSettings: { hosts: ["shop", "primary"] } });
  expect([wordsFor(["sesame"]), wordsFor([])]).toEqual([["frfnzr"], []]);
});
