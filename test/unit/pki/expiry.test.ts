import { expect, test } from "vitest";
import { checkExpiry, expiryWarnings } from "../../../components/pki/host-expiry.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import { surveyOf } from "../../fixtures/facts.ts";
import { specOf } from "../../fixtures/specs.ts";

const now = new Date("2030-01-01T00:00:00Z");

function factsWith(file, days) {
  const expiries = new Map([[`/etc/kubernetes/pki/${file}`, new Date(+now + days * 86_400_000)]]);
  return surveyOf(specOf(), specOf(), { "cp-2": (host) => ({ ...host, expiries }) });
}

test("an expired CA is issued again only on request, or by its owner", () => {
  const refused = (changes, file, days) =>
    checkExpiry(specOf(changes), factsWith(file, days), now).map(({ path }) => path);
  expect(refused({}, "etcd/ca.crt", -1)).toEqual(["pki.renewExpiredCa"]);
  expect(refused({}, "etcd/ca.crt", 1)).toEqual([]);
  expect(refused({}, "apiserver.crt", -1)).toEqual([]);
  expect(refused({ pki: { renewExpiredCa: true } }, "etcd/ca.crt", -1)).toEqual([]);
  expect(refused({ pki: { etcdCa: newAuthority("ours") } }, "etcd/ca.crt", -1)).toEqual([]);
});

test.each([
  ["kubelet.crt", 91, []],
  ["kubelet.crt", 89, ["expire at 2030-03-31"]],
  ["kubelet.crt", -1, ["expired at 2029-12-31"]],
  ["ca.crt", 89, []],
])("%s with %i days left warns %j", (file, days, texts) => {
  const warnings = expiryWarnings(specOf(), factsWith(file, days), now);
  expect(warnings.map(({ message }) => message)).toEqual(
    texts.map((text) => expect.stringContaining(text)),
  );
});
