import { expect, test } from "vitest";
import { toRedactedJson } from "../../../../components/spec/index.ts";
import { problemsWith, specWith } from "../../spec/stacks.ts";

const files = ["a.yaml"];
const chart = { repository: "oci://registry.example/charts", name: "a", version: "v1.2.3" };
const one = (a, rest = {}) => ({ addons: { a }, ...rest });

test.each([
  [one({}), "addons.a: is empty."],
  [{ addons: { A_b: { files } } }, "addons.A_b: is not the name of an add-on."],
  [one({ files: ["https://a.example/a.yaml"] }), "addons.a.files[0]: is a URL"],
  [one({ chart: { ...chart, version: "^1.2.3" } }), "is not one exact version"],
  [one({ chart: { ...chart, version: "" } }), "addons.a.chart.version: is missing."],
  [one({ chart: { folder: "a", version: "1.2.3" } }), "version: means nothing for a chart in a"],
  [one({ chart: { ...chart, repository: "https://me:pw@a.example" } }), "holds credentials"],
  [one({ files, after: ["b"] }), "addons.a.after: names b, which is no add-on."],
  [one({ files, after: ["a"] }), "closes a cycle: a after a."],
  [
    { addons: { a: { files, after: "b" }, b: { files, after: "c" }, c: { files, after: "b" } } },
    "addons.c.after: closes a cycle: b after c after b.",
  ],
  [one({ files, cni: true }), "addons.a.cni: conflicts with network.cni, which is builtin."],
  [one({ files, cloudController: true }), "conflicts with cloud.provider, which is none."],
  [{ network: { cni: "none" } }, "network.cni: is none, so no pod can start"],
  [{ cloud: { provider: "external" } }, "cloud.provider: is external, so no pod can start"],
  [{ addonSecrets: { a: {} } }, "addonSecrets.a: belongs to no add-on."],
  [one({ files }, { addonSecrets: { a: { values: {} } } }), "values: is for a chart"],
  [one({ chart }, { addonSecrets: { a: { password: "a" } } }), "a.username: is missing"],
  [one({ chart }, { addonSecrets: { a: { username: "a" } } }), "a.password: is missing"],
])("refuses %j", (settings, message) => {
  expect(problemsWith(settings)).toEqual([expect.stringContaining(message)]);
});

test("two add-ons may wait for the same one", () => {
  const addons = { a: { chart, after: ["b", "c"] }, b: { files, after: "c" }, c: { files } };
  expect(problemsWith({ addons })).toEqual([]);
});

test("keelson check prints no secret of an add-on", () => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
  const objects = [{ kind: "Secret", metadata: { annotations }, stringData: { a: "hunter2" } }];
  const addonSecrets = { a: { values: { token: "hunter2" } } };
  expect(toRedactedJson(specWith(one({ chart, objects }, { addonSecrets })))).not.toMatch(
    "hunter2",
  );
});
