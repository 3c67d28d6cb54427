import { describe, expect, test, vi } from "vitest";
import { before, declareCluster } from "../fixtures/mock-cluster.ts";
import { issuedAt } from "../fixtures/mock-providers.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const keys = ["ca", "etcdCa", "frontProxyCa", "serviceAccountKey", "encryptionKey"];
const nodes = nodeMap(1, 1);
const specAt = (stage, generation = 2) =>
  specOf({ nodes, rotation: Object.fromEntries(keys.map((key) => [key, { generation, stage }])) });

const runs = { first: await declareCluster(specOf({ nodes })) };
for (const stage of ["trust", "switch", "retire"])
  runs[stage] = await declareCluster(specAt(stage));

/** One of cp-1's credentials. */
function file({ commands }, name) {
  const bundle = commands.find(({ id }) => id === "cp-1/credentials").inputs.stdin;
  return new RegExp(`^==> \\S+/etc/kubernetes/${name} .*\\n((?:(?!==> ).*\\n)+)`, "m").exec(
    bundle,
  )?.[1];
}
const generationsIn = (text) => text.match(/(?<=-ca-|name: )g\d(?!-bridge)/g);
const signerOf = ({ resources }, leaf) =>
  resources.find(({ id, type }) => id === leaf && type.endsWith("SignedCert")).inputs.caCertPem;

describe.each([
  ["first", ["g1"]],
  ["trust", ["g1", "g2"]],
  ["switch", ["g2", "g1"]],
  ["retire", ["g2"]],
])("at %s", (stage, trusted) => {
  const run = runs[stage];

  test(`hosts trust ${trusted}, and the first of those signs and encrypts`, () => {
    expect(run.errors).toEqual([]);
    for (const name of [
      "pki/ca.crt",
      "pki/etcd/ca.crt",
      "pki/front-proxy-ca.crt",
      "apiserver/encryption.yaml",
    ]) {
      expect(generationsIn(file(run, name)), name).toEqual(trusted);
    }
    expect(file(run, "pki/sa.pub").match(/BEGIN PUBLIC KEY/g)).toHaveLength(trusted.length);
    for (const leaf of ["admin", "cp-1/etcd", "front-proxy-client", "worker-1/kubelet"]) {
      expect(generationsIn(signerOf(run, leaf)), leaf).toEqual(trusted.slice(0, 1));
    }
  });

  test("the controller manager signs with a file of one certificate", () => {
    const [, name] = /signing-cert-file=\/etc\/kubernetes\/([\w/.-]+)/.exec(
      run.bundles["cp-1/kube-controller-manager"],
    );
    expect(generationsIn(file(run, name))).toEqual(trusted.slice(0, 1));
  });

  test("the state has no other key", () => {
    const names = run.resources
      .filter(({ type }) => type.endsWith(":PrivateKey"))
      .map(({ id }) => id);
    const generations = names.flatMap((name) => /-(g\d)$/.exec(name)?.[1] ?? []);
    expect(generations.sort()).toEqual(trusted.flatMap((each) => Array(5).fill(each)).sort());
  });
});

test("API servers send the bridge once the new CA signs, and the state keeps it", () => {
  expect(file(runs.trust, "pki/apiserver.crt")).not.toContain("bridge");
  expect(file(runs.switch, "pki/apiserver.crt")).toContain(
    "certificate of cluster/cluster-ca-g2-bridge",
  );
  const bridge = runs.retire.resources.filter(({ id }) => id === "cluster-ca-g2-bridge");
  expect(bridge).toMatchObject([{ type: "pulumi:index:Stash", ignoreChanges: ["input"] }]);
});

test("a new signer of tokens restarts kubelets, and its mere arrival does not", async () => {
  const kubeletIn = ({ units }) => units.find(({ id }) => id === "worker-1/kubelet").inputs.create;
  const at = async (stage) => {
    const rotation = { serviceAccountKey: { generation: 2, stage } };
    return kubeletIn(await declareCluster(specOf({ nodes, rotation })));
  };
  const [trust, switched, retire] = [await at("trust"), await at("switch"), await at("retire")];
  expect(trust).toBe(kubeletIn(runs.first));
  expect(switched).not.toBe(trust);
  expect(retire).toBe(switched);
});

test("a stage ends after the nodes and the add-ons", () => {
  expect(before(runs.switch, "cp-1/rotation")).toEqual(
    expect.arrayContaining(["worker-1/kubelet", "worker-1/pod-network", "cluster-dns-coredns"]),
  );
});

test("a refused stage signs nothing and changes no host", async () => {
  const remembered = { "cluster/rotation": "ca:2:retire" };
  const { errors, resources, commands } = await declareCluster(specOf({ nodes }), { remembered });
  expect(errors).toEqual([
    expect.stringMatching(/rotation\.ca: .* A retired key cannot come back/),
  ]);
  expect(resources.filter(({ type }) => type.endsWith("LocallySignedCert"))).toEqual([]);
  expect(commands.filter(({ inputs }) => inputs.create)).toEqual([]);
});

test("runs warn in a CA's last year", async () => {
  const warningsAfter = async (days) => {
    vi.setSystemTime(Date.parse(issuedAt) + days * 86_400_000);
    const { warnings } = await declareCluster(specOf({ nodes })).finally(() => vi.useRealTimers());
    return warnings.join();
  };
  expect(await warningsAfter(3280)).not.toContain("the CA expires");
  expect(await warningsAfter(3290)).toMatch(
    /rotation\.etcdCa: the CA expires at 2039.*generation: 2/,
  );
});
