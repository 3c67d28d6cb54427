import { z } from "zod";
import { quote } from "../problems.ts";
import { listOf, mapOf, matching, type Refuse, section, text } from "./fields.ts";
import { isDnsLabel, subjectName } from "./names.ts";
import { authorityKeys } from "./pki-authorities.ts";
import { hours } from "./pki-lifetime.ts";

// Without a colon, a name can be neither one of Kubernetes' own nor break a resource's URN.
const entryName = matching(
  /^[A-Za-z\d][-\w.@+]{0,63}$/,
  "a usable name",
  'Use at most 64 letters, digits, "-", "_", ".", "+" or "@", as in alice@example.com.',
);

/** X.509 allows 64 characters in a common name or an organization. */
function readSubjectPart(value: string, refuse: Refuse): string {
  return /^\P{C}{1,64}$/u.test(value) && value === value.trim()
    ? value
    : refuse(
        `${quote(value)} does not fit a certificate. Use 1 to 64 visible characters, with no space at either end.`,
      );
}

const group = text((value, refuse) =>
  value === "system:masters"
    ? refuse(
        "system:masters bypasses authorization, so its certificate could not be revoked. Use keelson:cluster-admins, or a group of your own.",
      )
    : readSubjectPart(value, refuse),
);

const groups = listOf(group, ({ length }) =>
  length > 1
    ? [
        `has ${length} groups, but Pulumi's tls provider can put only one in a certificate. Keep one, and bind the other roles to it or to the user.`,
      ]
    : [],
)
  .prefault([])
  .describe("The Kubernetes group, which is the certificate's organization. At most one.");

const validity = hours
  .optional()
  .describe("Overrides `pki.leafValidity`. Renewed in its last third, or `renewBefore` if less.");

const service = text((value, refuse) => {
  const labels = value.split(".");
  return labels.length === 2 && labels.every(isDnsLabel)
    ? value
    : refuse(`${quote(value)} does not name a Service. Write NAME.NAMESPACE, as in web.default.`);
});

export const users = mapOf(entryName, section({ groups, validity }));

export const certificateFields = {
  authority: z
    .enum(Object.values(authorityKeys))
    .prefault("ca")
    .describe("Who signs it. Any certificate from `etcdCa` can read and write all of etcd."),
  commonName: text(readSubjectPart)
    .optional()
    .describe("To Kubernetes, the user. By default, the entry's name."),
  groups,
  hosts: listOf(subjectName)
    .prefault([])
    .describe("The DNS names and IP addresses that it serves."),
  services: listOf(service)
    .prefault([])
    .describe("Services, as `NAME.NAMESPACE`. Each gives all the names by which pods know it."),
  usages: listOf(z.enum(["client", "server"]), ({ length }) =>
    length === 0 ? ["names no usage. Write client, server or both."] : [],
  ).describe("`client`, `server` or both."),
  validity,
};

export const certificates = mapOf(entryName, section(certificateFields));
