import { expect, test } from "vitest";
import { isKept, isKeptOnceAdopted } from "../../../../components/api/keeping/policy.ts";
import { manager, ownedBy, owner } from "../../../fixtures/api-objects.ts";

const creationTimestamp = "2026-01-01T00:00:00Z";
const configMap = (annotations = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a", creationTimestamp, annotations },
});
const data = (...keys) => ({ "f:data": Object.fromEntries(keys.map((key) => [key, {}])) });
const item = { "f:webhooks": { 'k:{"name":"a"}': { ".": {}, "f:name": {} } } };
const label = { "f:metadata": { "f:labels": { ".": {}, "f:a": {} } } };
const provider = owner(manager, { ...data("f:a"), ...item });

test.each([
  ["holds a field with the provider", owner("argocd", data("f:a")), true],
  ["made its data", owner("operator", data(".", "f:b")), true],
  ["is kubectl at its creation", owner("kubectl-create", label, { time: creationTimestamp }), true],
  ["is kubectl later", owner("kubectl-label", label, { time: "2026-02-01T00:00:00Z" }), false],
  ["writes into its list", owner("cainjector", item, { time: creationTimestamp }), false],
  ["writes a subresource", owner("scaler", data("f:a"), { subresource: "scale" }), false],
])("an object without the annotation, where another manager %s", (_, other, stays) => {
  expect(isKept(ownedBy(configMap(), provider, other))).toBe(stays);
});

test("a kind is kept by its group, and anything by Helm's policy", () => {
  expect(isKept({ ...configMap(), kind: "PersistentVolume" })).toBe(true);
  expect(isKept({ ...configMap(), kind: "Namespace", apiVersion: "a.example/v1" })).toBe(false);
  expect(isKept(configMap({ "helm.sh/resource-policy": "keep" }))).toBe(true);
});

test("an object that the state lacks is the add-on's own only if the provider marked it", () => {
  const marked = configMap({ "keelson.io/on-removal": "delete" });
  const mark = { "f:metadata": { "f:annotations": { "f:keelson.io/on-removal": {} } } };
  expect(isKeptOnceAdopted(ownedBy(marked, owner(manager, mark)), false)).toBe(false);
  expect(isKeptOnceAdopted(ownedBy(marked, owner("kubectl-create", mark)), false)).toBe(true);
  // It may be another stack's, except after a restore.
  expect(isKeptOnceAdopted(ownedBy(configMap(), provider), false)).toBe(true);
  expect(isKeptOnceAdopted(ownedBy(configMap(), provider), true)).toBe(false);
});
