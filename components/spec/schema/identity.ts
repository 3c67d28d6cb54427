import { z } from "zod";
import { duration } from "./duration.ts";
import { listOf, matching, section } from "./fields.ts";
import { issuers } from "./identity-oidc.ts";
import { certificateAuthority, httpsUrl } from "./identity-servers.ts";
import { isDnsLabel } from "./names.ts";

// Kubernetes reads an authorizer's lifetime of zero as its default, which is minutes.
const cacheLifetime = duration("1s", "24h");

export const authentication = section({
  oidc: issuers.prefault({}).describe("The OpenID Connect issuers whose tokens count, by name."),
  webhook: section({
    url: httpsUrl.describe("Where API servers post a TokenReview for a token they do not know."),
    certificateAuthority,
    cacheTtl: duration("0s", "24h").prefault("2m").describe("How long an answer is reused."),
  })
    .optional()
    .describe("A server that identifies bearer tokens."),
});

export const authorization = section({
  webhook: section({
    url: httpsUrl.describe(
      "Where API servers post a SubjectAccessReview for a request that RBAC does not allow.",
    ),
    certificateAuthority,
    cacheAuthorizedTtl: cacheLifetime.prefault("5m").describe("How long a yes is reused."),
    cacheUnauthorizedTtl: cacheLifetime.prefault("30s").describe("How long a no is reused."),
    timeout: duration("1s", "30s").prefault("3s").describe("How long to wait for an answer."),
  })
    .optional()
    .describe("A server that can allow more than RBAC does."),
});

const level = z.enum(["privileged", "baseline", "restricted"]);

const namespace = z
  .string()
  .refine(isDnsLabel, 'is not a namespace. Use at most 63 lower-case letters, digits or "-".');

export const podSecurity = section({
  enforce: level.prefault("privileged").describe("Pods that break this standard are refused."),
  warn: level.optional().describe("Breaking this one warns the client. By default, `enforce`."),
  audit: level.optional().describe("Breaking this one marks the audit log. By default, `enforce`."),
  version: matching(
    /^(latest|v1\.(0|[1-9]\d*))$/,
    "a version of the standards",
    "Write latest, or a minor as in v1.34.",
  )
    .prefault("latest")
    .describe("The Kubernetes minor whose standards apply, as in `v1.34`."),
  exemptNamespaces: listOf(namespace)
    .prefault([])
    .describe("Namespaces that are never checked, besides kube-system."),
}).transform(({ enforce, warn = enforce, audit = enforce, version, exemptNamespaces }) => ({
  enforce,
  warn,
  audit,
  version,
  exemptNamespaces: [...new Set(["kube-system", ...exemptNamespaces])].sort(),
}));
