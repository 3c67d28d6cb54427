import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { privateKey, problemsWith, specWith } from "./stacks.ts";

const corp = { issuerUrl: "https://id.example.com", audiences: "kubectl" };
const withIssuer = (changes: object) => ({
  authentication: { oidc: { corp: { ...corp, ...changes } } },
});
const withWebhook = (changes: object) => ({
  authorization: { webhook: { url: "https://hook.example.com", ...changes } },
});
const withRules = (...rules: object[]) => ({ audit: { policy: { rules } } });
const withRule = (changes: object) => withRules({ level: "Metadata", ...changes });
const withFlag = (name: string, value = "/etc/kubernetes/apiserver/x") => ({
  apiServer: { extraArgs: { [name]: value } },
});

test.each<[object, string]>([
  [withIssuer({ issuerUrl: "http://id.example.com" }), "is not an HTTPS URL"],
  [withIssuer({ issuerUrl: "https://id.example.com:99999" }), "is not an HTTPS URL"],
  [withIssuer({ issuerUrl: "https://kubernetes.default.svc.cluster.local" }), "cluster DNS"],
  [withIssuer({ audiences: [] }), "audiences: is empty"],
  [withIssuer({ groupsPrefix: "system:" }), "is reserved"],
  [withIssuer({ certificateAuthority: "/etc/ssl/ca.pem" }), "not its path"],
  [
    withIssuer({ certificateAuthority: rootCertificates[0] + rootCertificates[1].slice(0, 99) }),
    "PEM",
  ],
  [withIssuer({ certificateAuthority: rootCertificates[0] + privateKey }), "holds a private key"],
  [{ authentication: { oidc: { keelson: corp } } }, "is a reserved name"],
  [{ authentication: { oidc: { a: corp, b: corp } } }, "oidc.b.issuerUrl"],
  [withWebhook({ url: "https://hook.auth.svc/check" }), "cluster DNS"],
  [withWebhook({ cacheAuthorizedTtl: "0s" }), "Use 1s to 24h"],
  [withWebhook({ timeout: "1m" }), "Use 1s to 30s"],
  [
    { ...withWebhook({}), ...withFlag("--authorization_mode") },
    "clashes with authorization.webhook",
  ],
  [{ ...withRule({}), ...withFlag("audit-policy-file") }, "clashes with audit.policy"],
  [
    { podSecurity: { warn: "baseline" }, ...withFlag("admission-control-config-file") },
    "clashes with podSecurity",
  ],
  [
    {
      podSecurity: { enforce: "baseline" },
      ...withFlag("disable-admission-plugins", "PodSecurity"),
    },
    "clashes with podSecurity",
  ],
  [withFlag("oidc-issuer-url"), "Set authentication.oidc instead"],
  [withRules(), "rules: is empty"],
  [withRules({ level: "Metadata" }, { level: "None", verbs: "get" }), "never apply"],
  [withRule({ level: "metadata" }), "Use None, Metadata"],
  [withRule({ verb: ["get"] }), "Did you mean verbs?"],
  [withRule({ verbs: ["*"] }), '"*" is not allowed'],
  [withRule({ users: ["system:*"] }), "no wildcards"],
  [withRule({ resources: [{ resources: ["secret"] }] }), "is not in the core group"],
  [withRule({ resources: [{ group: "apps/v1" }] }), "is not an API group"],
  [withRule({ resources: [{ resourceNames: ["a"] }] }), "without resources"],
  [withRule({ nonResourceURLs: ["/a*/b"] }), "only at its end"],
  [withRule({ nonResourceURLs: ["/a"], namespaces: ["b"] }), "Split it"],
  [{ podSecurity: { version: "1.34.3" } }, "as in v1.34"],
])("refuses case %#, saying why", (changes, words) => {
  expect(problemsWith(changes)).toEqual([expect.stringContaining(words)]);
});

test.each(["https://me:hunter2@hook.example.com", "https://hook.example.com/?token=hunter2"])(
  "refuses %s without repeating its secret",
  (url) => {
    const problems = problemsWith(withWebhook({ url }));
    expect(problems).toEqual([expect.stringContaining("holds a login")]);
    expect(problems[0]).not.toContain("hunter2");
  },
);

test("leaves a flag to the user while no key needs it", () => {
  const podSecurity = { enforce: "privileged" };
  expect(problemsWith({ podSecurity, ...withFlag("admission-control-config-file") })).toEqual([]);
});

test("keeps every certificate of a bundle, whatever stands between them", () => {
  const [first, second] = rootCertificates;
  const read = (certificateAuthority: string) =>
    specWith(withIssuer({ certificateAuthority })).authentication.oidc.corp.certificateAuthority;
  const plain = read(`${first}\n${second}`);
  expect(plain.match(/BEGIN CERTIFICATE/g)).toHaveLength(2);
  expect(read(`# one\n${first}\n\n# two\n${second}`.replaceAll("\n", "\r\n"))).toBe(plain);
});
