import { z } from "zod";
import { quote } from "../problems.ts";
import { listOf, mapOf, matching, section, text } from "./fields.ts";
import { certificateAuthority, httpsUrl } from "./identity-servers.ts";
import { readDnsLabel } from "./names.ts";

/** Users and groups with these prefixes hold rights that no issuer may hand out. */
export const reservedPrefixes = ["system:", "keelson:"] as const;

const isReserved = (name: string): boolean =>
  reservedPrefixes.some((reserved) => name.startsWith(reserved));

const word = matching(/^[^\p{C}\s]+$/u, "one word", "Write it without spaces or line breaks.");

const prefix = word.pipe(
  text((value, refuse) =>
    isReserved(value)
      ? refuse(`${quote(value)} is reserved for the cluster's own identities. Choose another.`)
      : value,
  ),
);

const issuerName = text((name, refuse) => {
  if (isReserved(`${name}:`)) return refuse("is a reserved name. Choose another.");
  return readDnsLabel(name, refuse, "a name for an issuer");
});

const issuer = section({
  issuerUrl: httpsUrl.describe("The tokens' `iss` claim, letter for letter."),
  audiences: listOf(word)
    .refine((audiences) => audiences.length > 0, "is empty. Add the client ID.")
    .transform((audiences) => audiences.toSorted())
    .describe("The client IDs. A token's `aud` claim must hold one of them."),
  certificateAuthority,
  usernameClaim: word.prefault("sub").describe("The claim that names the user."),
  usernamePrefix: prefix
    .optional()
    .describe("Goes before each user's name. `NAME:` by default, and `-` for none."),
  groupsClaim: word.prefault("groups").describe("The claim that lists the user's groups."),
  groupsPrefix: prefix
    .optional()
    .describe("Goes before each group. `NAME:` by default, and `-` for none."),
  requiredClaims: mapOf(word, z.string())
    .prefault({})
    .describe("Claims that a token must have, each with exactly this text."),
});

const mostIssuers = 64;

export const issuers = mapOf(issuerName, issuer)
  .refine(
    (byName) => Object.keys(byName).length <= mostIssuers,
    `has too many issuers. Kubernetes takes at most ${mostIssuers}.`,
  )
  .transform((byName) => {
    const entries = Object.entries(byName).map(([name, each]) => {
      const resolve = (written = `${name}:`): string => (written === "-" ? "" : written);
      const usernamePrefix = resolve(each.usernamePrefix);
      return [name, { ...each, usernamePrefix, groupsPrefix: resolve(each.groupsPrefix) }] as const;
    });
    return Object.fromEntries(entries);
  });
