import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { encode, membersOf } from "../../../lab/plugins/tls/der.ts";
import { shortenLeaf } from "../../../lab/plugins/tls/short-leaves.ts";
import { newAuthority, newKey, signerOf } from "../../fixtures/authorities.ts";

const now = new Date("2031-12-31T23:59:00.750Z");

function issue(privateKey = newKey()) {
  const ca = newAuthority("ca", { privateKey });
  const extensions = ["basicConstraints=CA:FALSE", "subjectAltName=DNS:a.example"];
  const certPem = signerOf(newAuthority("leaf", { issuer: ca, extensions }));
  const state = { id: "1", certPem, caPrivateKeyPem: privateKey, isCaCertificate: false };
  return { state, ca: new X509Certificate(ca.certificate) };
}

test.each([
  ["ECDSA", newKey()],
  ["RSA", newKey("rsa", { modulusLength: 2048 })],
  ["Ed25519", newKey("ed25519", {})],
])("a leaf of an %s CA gets a new end and signature, and keeps the rest", (_, key) => {
  const { state, ca } = issue(key);
  const short = shortenLeaf(state, "90", now);
  const [before, after] = [state, short].map(({ certPem }) => new X509Certificate(certPem));

  expect(after.verify(ca.publicKey)).toBe(true);
  expect(after.validToDate).toEqual(new Date("2032-01-01T00:00:30Z"));
  expect(short).toEqual({
    ...state,
    certPem: after.toString(),
    validityEndTime: "2032-01-01T00:00:30Z",
  });
  for (const field of ["serialNumber", "subject", "issuer", "subjectAltName", "validFrom"]) {
    expect(after[field]).toBe(before[field]);
  }
  expect(after.publicKey.equals(before.publicKey)).toBe(true);
});

test("a CA is left alone, and so is a leaf without the variable", () => {
  const { state } = issue();
  const authority = { ...state, isCaCertificate: true };
  expect(shortenLeaf(authority, "90", now)).toBe(authority);
  expect(shortenLeaf(state, undefined, now)).toBe(state);
  expect(shortenLeaf(state, "", now)).toBe(state);
});

test.each(["0", "-5", "5m", "1.5", "100000000"])("%s is no number of seconds", (seconds) => {
  expect(() => shortenLeaf({}, seconds, now)).toThrow(`KEELSON_LAB_LEAF_SECONDS is "${seconds}"`);
});

test.each([
  [0, "0400"],
  [127, "047f"],
  [128, "048180"],
  [256, "04820100"],
])("DER has the shortest header for %i bytes, and reads it back", (size, header) => {
  const value = encode(4, Buffer.alloc(size));
  expect(value.toString("hex")).toBe(header + "00".repeat(size));
  expect(membersOf(encode(0x30, value, value))).toEqual([value, value]);
});
