import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { concealing } from "../../../../components/cluster-services/addons/secrecy/conceal.ts";
import { differences } from "../../../../components/cluster-services/addons/secrecy/differences.ts";
import { exposureIn } from "../../../../components/cluster-services/addons/secrecy/exposed.ts";
import { renderWithStandIns } from "../../../../components/cluster-services/addons/secrecy/stand-ins.ts";

await pulumi.runtime.setMocks({});

const object = (kind, name, body = {}) => ({ apiVersion: "v1", kind, metadata: { name }, ...body });
const renderingsOf = async (chart, secrets) => ({
  namespace: "default",
  withStandIns: await renderWithStandIns({}, secrets, async (values) => chart(values)),
  real: async () => chart(secrets),
  madeUpWords: () => [],
});

async function conceal(chart, secrets, stored?) {
  const transform = concealing({
    addon: "shop",
    render: () => renderingsOf(chart, secrets),
    storedOutputs: async () => stored,
  });
  return transform({ custom: true, props: chart(secrets)[0], opts: {} });
}

test.each([
  ["its length", "x".repeat(16), (value) => value.length],
  ["its first letter", "admin", (value) => value[0]],
  ["a number", 4321, (value) => value + 1],
  ["a switch", true, (value) => (value ? "on" : "off")],
])("a field made of a secret is hidden, even %s", async (_, value, derive) => {
  const chart = ({ a }) => [
    object("ConfigMap", "a", { data: { made: derive(a.b[0]), open: "1" } }),
  ];
  const { props, opts } = await conceal(chart, { a: { b: [value] } });
  expect(pulumi.runtime.isRpcSecret(props.data.made)).toBe(true);
  expect([props.data.open, opts.additionalSecretOutputs]).toEqual(["1", []]);
});

test("outputs are hidden whole where the server may copy a secret, or the state shows one", async () => {
  const service = ({ ip }) => [object("Service", "a", { spec: { clusterIP: ip } })];
  const copied = await conceal(service, { ip: "10.96.0.9" });
  expect(copied.opts.additionalSecretOutputs).toEqual(["spec", "metadata", "status"]);

  const settings = ({ key }) => [object("ConfigMap", "a", { data: { key } })];
  const data = { key: "earlier" };
  const stale = await conceal(settings, { key: "a" }, { data, __inputs: { data } });
  expect(stale.opts.additionalSecretOutputs).toEqual(["data", "__inputs"]);
});

test.each([
  ["a list", (text) => ["open", text]],
  ["a map with a key of its own", (text) => ({ [text]: "open" })],
  ["a map that the provider takes for a Secret", (text) => ({ kind: "Secret", name: text })],
])("%s is hidden whole", (_, make) => {
  expect(differences({ a: make("secret"), b: 1 }, [{ a: make("other"), b: 1 }])).toEqual([["a"]]);
});

test("a chart that insists on a key's length gets stand-ins of that length", async () => {
  const chart = ({ key }) => {
    if (key.length !== 32) throw new Error("It needs 32 characters.");
    return [];
  };
  expect((await renderingsOf(chart, { key: "k".repeat(32) })).withStandIns).toHaveLength(2);
});

test("a name from a secret is exposed, and a random or conditional one is not", async () => {
  let count = 0;
  const chart = ({ key }) => [
    object("Service", key),
    object("Job", `job-${count++}`),
    ...(key === "admin" ? [object("Role", "extra")] : []),
  ];
  const exposureOf = exposureIn(await renderingsOf(chart, { key: "admin" }));
  expect(await Promise.all(chart({ key: "admin" }).map(exposureOf))).toEqual([
    "the name of a Service",
    undefined,
    undefined,
  ]);
});
