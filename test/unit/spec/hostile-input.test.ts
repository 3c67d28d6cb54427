import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeConfig, parseSpec, toRedactedJson } from "../../../components/spec/index.ts";
import { walk } from "../../../components/spec/json.ts";
import { recoveryKey } from "../../fixtures/keys.ts";
import {
  linesThrownBy,
  nodesOf,
  privateKey,
  problemsWith,
  s3,
  smallest,
  specWith,
  withNode,
} from "./stacks.ts";

const full = {
  ...smallest,
  ...withNode({
    labels: { a: "b" },
    taints: ["a:NoSchedule"],
    ssh: { host: "a", port: 1, user: "a", hostKey: "" },
  }),
  api: { endpoint: "a", extraSans: ["a"], listen: "all" },
  network: {
    podCidr: "10.1.0.0/16",
    serviceCidr: "10.2.0.0/16",
    nodeMaskSize: 24,
    clusterDomain: "a",
  },
  etcd: {
    extraArgs: { a: "b" },
    extraVolumes: [{ name: "a", hostPath: "/a" }],
    requests: { cpu: 1 },
  },
  dns: { stubDomains: { b: ["192.0.2.1"] }, upstreamNameservers: ["192.0.2.1"] },
  kubelet: { config: { maxPods: 50, syncFrequency: "1m", enforceNodeAllocatable: ["pods"] } },
  pki: { leafValidity: "100d" },
  rotation: { ca: { generation: 2, stage: "trust" } },
  backup: { every: "1h", recoveryKey, s3: { ...s3, region: "a", prefix: "a", pathStyle: false } },
  restore: { requestedAt: "a", snapshot: "a.db", file: "" },
  hibernation: { timeout: "1m" },
  versions: { etcd: "3.6.1" },
  mirrors: { files: "http://a", registries: { a: "http://a" } },
};
const places = [...walk(full)].map(([path]) => path);

function problemsWithValueAt(path: readonly PropertyKey[], value: unknown) {
  const holder = { input: structuredClone(full) };
  const steps = ["input", ...path];
  const parent = steps.slice(0, -1).reduce((map, key) => Reflect.get(map, key), holder);
  Reflect.set(parent, steps[steps.length - 1], value);
  return linesThrownBy(() => parseSpec(holder.input));
}

test("any value in any place gives a spec, or problems with a path, a cause and a fix", () => {
  expect(linesThrownBy(() => parseSpec(full))).toEqual([]);
  const anything = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.string({ unit: "binary" }),
    fc.ipV6(),
    fc.double(),
  );
  fc.assert(
    fc.property(fc.constantFrom(...places), anything, (path, value) => {
      for (const line of problemsWithValueAt(path, value))
        expect(line).toMatch(/^.+: .+\. .+[.?]$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a private key in the wrong place, or mangled, is never quoted back", () => {
  const body = privateKey.split("\n")[1];
  const mangled = [body, privateKey.replaceAll("\n", " "), privateKey.slice(0, -20)];
  const lines = [
    ...places.flatMap((path) =>
      [privateKey, body, { [body]: {} }].flatMap((value) => problemsWithValueAt(path, value)),
    ),
    ...mangled.flatMap((key) => problemsWith({ ssh: { privateKey: key } })),
  ];
  expect(lines.join("\n")).not.toContain(body.slice(24, 40));
  expect(lines.slice(-3)).toEqual([
    expect.stringContaining("is not a PEM or OpenSSH key"),
    expect.stringContaining("has lost its line breaks"),
    expect.stringContaining("is cut short"),
  ]);
});

test.each([
  { ssh: { privateKeyPassword: 271828 } },
  { ssh: { privateKeyPassword: "a", "271828": null } },
  { ssh: { "privateKeyPassword:271828": null } },
  { backup: { recoveryKey, s3: { ...s3, secretAccessKey: 271828 } } },
  { backup: { recoveryKey, s3: { ...s3, secretAccessKey: "271828\n271828" } } },
  { backup: { recoveryKey, s3: { ...s3, "secretAccessKey:271828": null } } },
  { backup: { recoveryKey, s3: { ...s3, "271828": null } } },
  { backup: { recoveryKey, s3: { ...s3, accessKeyId: "a/271828" } } },
  { backup: { recoveryKey, s3: { ...s3, endpoint: "https://a.test?signature=271828" } } },
  { mirrors: { files: "https://me:271828@a.test" } },
  { api: { endpoint: "https://me:271828@a.test" } },
])("a mistyped password is not quoted back: case %#", (changes) => {
  expect(problemsWith(changes)).toEqual([expect.not.stringContaining("271828")]);
});

test("the printed spec hides credentials and nothing else", () => {
  const plugin = "io.containerd.transfer.v1.local";
  const spec = specWith({
    ssh: { privateKey, privateKeyPassword: "hunter2" },
    containerd: {
      config: { plugins: { [plugin]: { auth: { username: "me", password: "hunter2" } } } },
    },
    ...withNode({ labels: { auth: "on" } }),
  });
  expect(JSON.parse(toRedactedJson(spec))).toMatchObject({
    nodes: [
      { labels: { auth: "on" }, ssh: { privateKey: "[secret]", privateKeyPassword: "[secret]" } },
    ],
    containerd: {
      config: { plugins: { [plugin]: { auth: { username: "me", password: "[secret]" } } } },
    },
  });
});

test("__proto__ is refused, and pollutes nothing", () => {
  const poison = JSON.parse('{"__proto__": {"polluted": true}}');
  expect(problemsWith({ dns: poison, kubelet: { config: poison } })).toEqual([
    "dns.__proto__: is not allowed as a key. Remove it.",
    "kubelet.config.__proto__: is not allowed as a key. Remove it.",
  ]);
  expect(mergeConfig({}, poison).polluted).toBeUndefined();
  expect({}).not.toHaveProperty("polluted");
});

test("input beyond a limit gets that one problem", () => {
  const network = { podCidr: "10.0.0.0/14" };
  const circular: Record<string, unknown> = {};
  circular.self = circular;
  expect(specWith({ nodes: nodesOf(3, 997), network }).nodes).toHaveLength(1000);
  expect(problemsWith({ nodes: nodesOf(2, 999) })).toEqual([
    expect.stringContaining("limit of 1,000"),
  ]);
  expect(problemsWith({ a: "a".repeat(5 * 2 ** 20) })).toEqual([expect.stringContaining("5 MB")]);
  expect(problemsWith({ circular })).toEqual([expect.stringContaining("32 levels")]);
});
