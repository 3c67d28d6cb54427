import * as pulumi from "@pulumi/pulumi";
import { beforeAll, expect, test } from "vitest";
import { fingerprintOf } from "../../../components/engine/unit/credentials.ts";
import { declareSecrets } from "../../../components/engine/unit/secret-text.ts";
import { features } from "../../../stacks/features.ts";
import { specOf } from "../../fixtures/specs.ts";

beforeAll(() =>
  pulumi.runtime.setMocks({
    newResource: ({ name }) => ({ id: name, state: { privateKeyPem: `the key of ${name}` } }),
    call: () => ({}),
  }),
);

const valueOf = (output) => new Promise((resolve) => output.apply(resolve));

function loginsOf(cluster, password) {
  const spec = specOf({ images: { credentials: { "a.example": { username: "u", password } } } });
  return declareSecrets(cluster, { features, spec }, undefined)(spec.nodes[0]);
}

test("the kubelet gets the login as a secret, in Docker's format", async () => {
  const password = '{\n"key": "a:b"\n}';
  const [{ content }] = loginsOf("a", password).kubelet;
  expect(await pulumi.isSecret(content)).toBe(true);
  const { auths } = JSON.parse(await valueOf(content));
  expect(atob(auths["a.example"].auth)).toBe(`u:${password}`);
});

test("the fingerprint follows the password, and cannot be made without the stack's key", async () => {
  const print = (cluster, password) => valueOf(fingerprintOf(loginsOf(cluster, password).runtime));
  const first = await print("a", "one");
  expect(await print("a", "one")).toBe(first);
  expect(await print("a", "two")).not.toBe(first);
  expect(await print("b", "one")).not.toBe(first);
});

test("a missing password is named", () => {
  expect(() => loginsOf("a", undefined)).toThrow('["a.example"].password: is missing');
});
