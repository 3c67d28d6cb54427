import { createPrivateKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { subjects } from "../../../components/cluster/subjects.ts";
import { certificateEntries } from "../../../components/pki/user-entries.ts";
import { toRedactedJson } from "../../../components/spec/index.ts";
import { newAuthority, newKey, signerOf } from "../../fixtures/authorities.ts";
import { problemsWith, specWith } from "./stacks.ts";

const root = newAuthority("root");
const ca = newAuthority("ours", { issuer: root });
const sibling = newAuthority("sibling", { issuer: root });
const keyAs = (pem, options) => createPrivateKey(pem).export({ format: "pem", ...options });
const locked = { cipher: "aes-128-cbc", passphrase: "words" };

describe("a user's own CA", () => {
  test("resolves alike however its PEM text is laid out", () => {
    const untidy = {
      certificate: `subject=ours\n${ca.certificate}\n`.replaceAll("\n", "\r\n  "),
      privateKey: keyAs(ca.privateKey, { type: "sec1" }),
    };
    expect(specWith({ pki: { ca: untidy } }).pki.ca).toEqual(ca);
  });

  test("may be RSA, and may share its root with another", () => {
    const privateKey = keyAs(newKey("rsa", { modulusLength: 2048 }), { type: "pkcs1" });
    const etcdCa = newAuthority("etcd", { issuer: root, privateKey });
    expect(problemsWith({ pki: { ca, etcdCa } })).toEqual([]);
  });

  test("passes `keelson check`, to which an encrypted key is blank, and is never printed", () => {
    expect(problemsWith({ pki: { ca: { ...ca, privateKey: "" } } })).toEqual([]);
    expect(toRedactedJson(specWith({ pki: { ca } }))).not.toContain(ca.privateKey.split("\n")[1]);
  });

  const limited = ["basicConstraints=CA:TRUE", "extendedKeyUsage=serverAuth"];
  test.each([
    ["privateKey: is missing", { certificate: ca.certificate }],
    ["privateKey: is not the key", { ...ca, privateKey: root.privateKey }],
    ["privateKey: is not a whole", { ...ca, privateKey: ca.privateKey.slice(0, 100) }],
    ...["pkcs8", "sec1"].map((type) => [
      "privateKey: is encrypted",
      { ...ca, privateKey: keyAs(ca.privateKey, { type, ...locked }) },
    ]),
    ["certificate: holds a private key", { ...ca, certificate: ca.certificate + ca.privateKey }],
    ["certificate: is not a whole", { ...ca, certificate: "./ca.crt" }],
    ["certificate: is not a whole", { ...ca, certificate: ca.certificate.slice(0, -40) }],
    ["certificate: is out of order", { ...root, certificate: root.certificate + signerOf(ca) }],
    ["certificate: starts with", newAuthority("x", { extensions: ["basicConstraints=CA:FALSE"] })],
    ["certificate: limits", newAuthority("x", { extensions: limited })],
    ["certificate: has a kind of key", newAuthority("x", { privateKey: newKey("ed25519", {}) })],
  ])("is refused without being quoted: %s", (message, written) => {
    const problems = problemsWith({ pki: { ca: written } });
    expect(problems).toEqual([expect.stringContaining(`pki.ca.${message}`)]);
    expect(problems[0]).not.toMatch(/[\w+/]{40}/);
  });

  test.each([
    ["the same", ca, ca],
    ["its issuer", { ...ca, certificate: signerOf(ca) }, root],
    ["one that it signed", root, sibling],
  ])("cannot stand beside %s", (_, first, frontProxyCa) => {
    expect(problemsWith({ pki: { ca: first, frontProxyCa } })).toEqual([
      expect.stringContaining("pki.frontProxyCa.certificate: shares a key with pki.ca"),
    ]);
  });
});

test.each([
  ["groups: has 2 groups", { users: { ann: { groups: ["a", "b"] } } }],
  ["system:masters bypasses", { users: { ann: { groups: "system:masters" } } }],
  ["is not a usable name", { users: { "system:kube-scheduler": {} } }],
  ["own identities", { users: { [subjects.kubeletClient]: {} } }],
  ["own identities", { certificates: { a: { usages: "client", commonName: "system:node:a" } } }],
  [
    "own identities",
    { certificates: { a: { usages: "client", commonName: subjects.podNetwork } } },
  ],
  [
    "own identities",
    { certificates: { "front-proxy-client": { usages: "client", authority: "frontProxyCa" } } },
  ],
  ["has no names", { certificates: { web: { usages: "server" } } }],
  ["names no usage", { certificates: { web: { usages: [] } } }],
  ["does not name a Service", { certificates: { web: { usages: "server", services: "web" } } }],
  ["is not a host name", { certificates: { web: { usages: "server", hosts: "web:443" } } }],
])("a catalog entry is refused: %s", (message, pki) => {
  expect(problemsWith({ pki })).toEqual([expect.stringContaining(message)]);
});

test.each([
  ["ca", "cluster"],
  ["etcdCa", "etcd"],
  ["frontProxyCa", "front-proxy"],
])("the authority %s signs as %s", (authority, name) => {
  const spec = specWith({ pki: { certificates: { a: { usages: "client", authority } } } });
  expect(certificateEntries(spec).a.authority).toBe(name);
});

test("a name of the cluster's is free where it gives no rights", () => {
  const certificates = {
    a: { usages: "server", hosts: "a", commonName: "system:a" },
    b: { usages: "client", authority: "etcdCa", commonName: "system:a" },
  };
  expect(problemsWith({ pki: { certificates } })).toEqual([]);
});

describe("a bootstrap token", () => {
  const expiring = (expiresAt) => ({
    network: { cni: "none" },
    addons: { cni: { cni: true, files: ["cni.yaml"] } },
    bootstrapTokens: { pool: { expiresAt } },
  });

  test("expires at a time in UTC", () => {
    expect(specWith(expiring("2030-01-31T19:00:00.5+01:00")).bootstrapTokens).toEqual({
      pool: { expiresAt: "2030-01-31T18:00:00Z" },
    });
  });

  test.each(["24h", "2030-01-31T18:00:00", "2030-02-30T18:00:00Z"])("cannot expire at %s", (at) => {
    expect(problemsWith(expiring(at))).toEqual([expect.stringContaining("not a time with a zone")]);
  });

  test.each([false, "0"])("is refused if token authentication is %s", (value) => {
    const apiServer = { extraArgs: { "--enable-bootstrap-token-auth": value } };
    expect(problemsWith({ ...expiring("2030-01-31T18:00:00Z"), apiServer })).toEqual([
      expect.stringMatching(/^bootstrapTokens: no API server would accept/),
    ]);
  });

  test("is refused with the built-in pod network", () => {
    const { bootstrapTokens } = expiring("2030-01-31T18:00:00Z");
    expect(problemsWith({ bootstrapTokens })).toEqual([
      expect.stringMatching(/^bootstrapTokens: the built-in pod network/),
    ]);
  });
});
