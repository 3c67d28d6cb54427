import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { clusterCertificates, namesOf, nodeCertificates } from "../../../components/pki/catalog.ts";
import { deriveEncryptionKey, encryptionKeyName } from "../../../components/pki/encryption-key.ts";
import { renderEncryptionConfig, renderKubeconfig } from "../../../components/pki/render.ts";
import { keyFrom } from "../../fixtures/keys.ts";
import { editNode, nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

// A change to either of these makes every stored Secret unreadable. Never update them to pass.
describe("the encryption of Secrets", () => {
  test.each(["pem", "pkcs8"])("derives the same key for ever, from a %s text", (format) => {
    const source = keyFrom("a fixed vector")[format];
    expect(deriveEncryptionKey(source)).toBe("Idt3wFsX+ffEvNTkftGrnR1hPFP3qGSClPQ5kNgft50=");
  });

  test("names a key the same for ever, and no two of a later generation alike", () => {
    const [one, other] = ["one", "other"].map((name) => keyFrom(name).publicPem);
    expect(encryptionKeyName(1, one)).toBe("g1");
    expect(encryptionKeyName(2, one)).toBe("g2-04caa272");
    expect(encryptionKeyName(2, other)).not.toBe(encryptionKeyName(2, one));
  });

  test("keeps its provider and the key's name, with no fallback to plain text", () => {
    expect(parse(renderEncryptionConfig([{ name: "g1", secret: "c2VjcmV0" }])).resources).toEqual([
      {
        resources: ["secrets"],
        providers: [{ secretbox: { keys: [{ name: "g1", secret: "c2VjcmV0" }] } }],
      },
    ]);
  });
});

function names(certificate: keyof typeof nodeCertificates, stack: object = {}, node = "cp-1") {
  const spec = specOf(stack);
  return namesOf(nodeCertificates[certificate](spec, nodeOf(spec, node)), spec);
}

describe("an API server's certificate", () => {
  test("has every name by which a client comes", () => {
    const stack = {
      ...editNode("cp-1", { ssh: { host: "cp-1.example.com" } }),
      api: { endpoint: "api.example.com:443", extraSans: ["2001:db8::1", "*.example.net"] },
      network: { serviceCidr: "10.100.0.0/16", clusterDomain: "cluster.example" },
    };
    expect(names("apiserver", stack)).toEqual([
      ...["*.example.net", "10.100.0.1", "127.0.0.1", "192.0.2.11", "2001:db8::1"],
      ...["api.example.com", "cp-1", "cp-1.example.com", "kubernetes", "kubernetes.default"],
      ...["kubernetes.default.svc", "kubernetes.default.svc.cluster.example", "localhost"],
    ]);
  });

  test("is not reissued for reordered or repeated names, nor for other nodes", () => {
    const extraSans = ["192.0.2.50", "api.example.com"];
    const noisy = ["api.example.com", "localhost", "192.0.2.11", "192.0.2.50"];
    expect(names("apiserver", { api: { extraSans: noisy }, nodes: nodeMap(5, 3) })).toEqual(
      names("apiserver", { api: { extraSans } }),
    );
  });
});

test("an etcd member's certificate names that member alone", () => {
  expect(names("etcd")).toEqual(["127.0.0.1", "192.0.2.11", "cp-1", "localhost"]);
});

test("a node called kubernetes cannot pose as the API server", () => {
  const stack = editNode("kubernetes", { address: "192.0.2.99" });
  expect(names("kubelet", stack, "kubernetes")).toEqual(["192.0.2.99"]);
});

test("a kubelet has the identity that the Node authorizer expects", () => {
  const spec = specOf();
  expect(nodeCertificates.kubelet(spec, nodeOf(spec, "worker-1"))).toMatchObject({
    authority: "cluster",
    commonName: "system:node:worker-1",
    group: "system:nodes",
  });
});

test.each([
  ["authority", "etcd", ["apiserver-etcd-client", "etcd-healthcheck-client"]],
  ["authority", "front-proxy", ["front-proxy-client"]],
  ["group", "system:masters", ["deployer"]],
])("the only shared certificates with the %s %s are %j", (field, value, expected) => {
  const entries = Object.entries(clusterCertificates).filter(([, entry]) => entry[field] === value);
  expect(entries.map(([name]) => name).sort()).toEqual(expected);
});

test("a kubeconfig stands alone, and can be merged with another cluster's", () => {
  const server = "https://192.0.2.11:6443";
  const parts = { user: "admin", server, authority: "CA", certificate: "CERT", key: "KEY" };
  expect(parse(renderKubeconfig({ cluster: "010", ...parts }), { version: "1.1" })).toMatchObject({
    clusters: [{ name: "010", cluster: { server, "certificate-authority-data": btoa("CA") } }],
    users: [
      {
        name: "admin@010",
        user: { "client-certificate-data": btoa("CERT"), "client-key-data": btoa("KEY") },
      },
    ],
    contexts: [{ name: "admin@010", context: { cluster: "010", user: "admin@010" } }],
    "current-context": "admin@010",
  });
});

test("certificates name a node's IPv6 address, and an API server's the floating one", () => {
  const stack = {
    ...editNode("cp-1", { ipv6Address: "2001:db8::11" }, nodeMap(1, 0)),
    network: { ipv6: { podCidr: "fd00:10:244::/56", serviceCidr: "fd00:10:96::/112" } },
    api: { floatingAddress: "192.0.2.100" },
  };
  expect(names("kubelet", stack)).toEqual(["192.0.2.11", "2001:db8::11"]);
  expect(names("apiserver", stack)).toEqual(
    expect.arrayContaining(["192.0.2.100", "2001:db8::11"]),
  );
});
