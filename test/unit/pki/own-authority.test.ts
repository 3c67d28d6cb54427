import { expect, test } from "vitest";
import {
  changeOf,
  identityOf,
  obstaclesTo,
  ownAuthorityOf,
  warningsAbout,
} from "../../../components/pki/own-authority.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import { keyFrom } from "../../fixtures/keys.ts";
import { specOf } from "../../fixtures/specs.ts";

const privateKey = keyFrom("a fixed vector").pkcs8;
const ca = newAuthority("ours", { privateKey });
const identity = (ca?: object) => identityOf(ownAuthorityOf(specOf({ pki: { ca } }), "cluster"));
const messagesOn = (check, days: number, written = ca) => {
  const now = new Date(Date.now() + days * 86_400_000);
  return [...check(specOf({ pki: { ca: written } }), "cluster", now)].map(({ message }) => message);
};

// Stacks have these in their state, and would be refused if they changed.
test("a CA's identity is the same for ever", () => {
  expect(identity()).toBe("made by Keelson");
  expect(identity(ca)).toMatchInlineSnapshot(
    `"CN=ours with the key 3b6504be34ab50cdafe644661c86c689dbefaa5d0169cab99eacf26bd9ed05ce"`,
  );
});

test("a certificate issued again is the same CA", () => {
  const renewed = newAuthority("ours", { privateKey, days: 2000, issuer: newAuthority("root") });
  expect(changeOf("cluster", identity(ca), identity(renewed))).toEqual([]);
});

test.each([
  ["added", undefined, ca, "Remove pki.ca."],
  ["dropped", ca, undefined, "Put that CA back."],
  ["given another key", ca, newAuthority("ours"), "Put that CA back."],
  ["given another name", ca, newAuthority("theirs", { privateKey }), "Put that CA back."],
])("a CA cannot be %s", (_, first, current, fix) => {
  expect(changeOf("cluster", identity(first), identity(current))).toEqual([
    { path: "pki.ca", message: expect.stringContaining(fix) },
  ]);
});

test("a CA is refused outside its validity, and without its key", () => {
  expect(messagesOn(obstaclesTo, 999)).toEqual([]);
  expect(messagesOn(obstaclesTo, 1001)).toEqual([expect.stringMatching(/^expired at/)]);
  expect(messagesOn(obstaclesTo, -1)).toEqual([expect.stringMatching(/^is not valid until/)]);
  expect(messagesOn(obstaclesTo, 1, { ...ca, privateKey: "" })).toEqual([
    expect.stringMatching(/^is empty/),
  ]);
});

test("a warning comes once a new leaf would outlive the CA", () => {
  expect(messagesOn(warningsAbout, 634)).toEqual([]);
  expect(messagesOn(warningsAbout, 636)).toEqual([expect.stringMatching(/^expires at/)]);
});
