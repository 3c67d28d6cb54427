import { expect, test } from "vitest";
import { tokenId, tokenSecret } from "../../../components/cluster-services/bootstrap/token.ts";
import { keyFrom } from "../../fixtures/keys.ts";

const token = { name: "pool", expiresAt: "2030-01-31T18:00:00Z" };
const { pem, pkcs8 } = keyFrom("a fixed vector");

// Machines' images hold tokens, so a new release must not change one.
test("a token is the same for ever", () => {
  expect(`${tokenId(token)}.${tokenSecret(token, pem)}`).toMatchInlineSnapshot(
    `"78cyqh.7mbpir4as6vc74l8"`,
  );
  expect(tokenSecret(token, pkcs8)).toBe(tokenSecret(token, pem));
});

test("a later expiry does not revive the old token", () => {
  const later = { ...token, expiresAt: "2030-02-01T18:00:00Z" };
  expect(tokenId(later)).not.toBe(tokenId(token));
  expect(tokenSecret(later, pem)).not.toBe(tokenSecret(token, pem));
});
