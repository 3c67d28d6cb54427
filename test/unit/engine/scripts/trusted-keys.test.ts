import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { expect } from "vitest";
import { renderEncryptionConfig } from "../../../../components/pki/render.ts";
import {
  checkStateKeys,
  publicFingerprint,
  secretFingerprint,
} from "../../../../components/pki/trusted-keys.ts";
import { rotatingKeys } from "../../../../components/spec/index.ts";
import { parseFacts } from "../../../fixtures/engine.ts";
import { unitFacts } from "../../../fixtures/facts.ts";
import { test } from "../../../fixtures/hosts/fake-host.ts";
import { keyFrom } from "../../../fixtures/keys.ts";

const certificates = rootCertificates.slice(0, 2);
const publicKeys = ["old", "new"].map((seed) => keyFrom(seed).publicPem);
const secrets = ["b2xk+/==", "1234"];

function fingerprintsOf(key) {
  if (key === "encryptionKey") return secrets.map(secretFingerprint);
  if (key === "serviceAccountKey") return publicKeys.map(publicFingerprint);
  return certificates.map((pem) =>
    publicFingerprint(new X509Certificate(pem).publicKey.export({ type: "spki", format: "pem" })),
  );
}

/** Each file has two keys, and the API server is at `step` of them all. */
async function surveyed(host, step, bundle = certificates.join("\n")) {
  const write = (path, text) =>
    host.write(`keelson/units/kube-apiserver/good/files/etc/kubernetes/${path}`, text);
  for (const stem of ["ca", "etcd/ca", "front-proxy-ca"]) write(`pki/${stem}.crt`, bundle);
  write("pki/sa.pub", publicKeys.join(""));
  write(
    "apiserver/encryption.yaml",
    renderEncryptionConfig(secrets.map((secret) => ({ name: "g", secret }))),
  );
  const { output } = await host.call("pki/survey.sh", "on_node_trusted_keys");
  expect(output).not.toContain(secrets[0]);
  const rotation = rotatingKeys.map((key) => `${key}:${step}`).join();
  const units = new Map([["kube-apiserver", unitFacts({ rotation })]]);
  return new Map([["cp-1", { ...parseFacts(output, new Date()), units }]]);
}

test.for(rotatingKeys)(
  "a state must have each generation of %s that a host has",
  async (key, { host }) => {
    const [first, second] = fingerprintsOf(key);
    const refused = (facts, ...fingerprints) =>
      checkStateKeys(
        facts,
        fingerprints.map((fingerprint, index) => ({ key, generation: index + 1, fingerprint })),
      ).map(({ path, message }) => `${path} ${/generation (\d)/.exec(message)[1]}`);

    const trusting = await surveyed(host, "2:trust");
    expect(refused(trusting, first, second, undefined)).toEqual([]);
    expect(refused(trusting, first, undefined)).toEqual([`rotation.${key} 2`]);
    expect(refused(trusting, "another", second)).toEqual([`rotation.${key} 1`]);
    expect(refused(await surveyed(host, "2:switch"), second, first)).toEqual([]);
  },
);

test("a damaged file refuses nothing", async ({ host }) => {
  const facts = await surveyed(host, "2:trust", certificates.join("\n").replace("MII", "AAA"));
  expect(checkStateKeys(facts, [{ key: "ca", generation: 1, fingerprint: "any" }])).toEqual([]);
});
