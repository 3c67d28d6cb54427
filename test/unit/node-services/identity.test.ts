import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { subjects } from "../../../components/cluster/subjects.ts";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import { flagsOf, yamlOf } from "../../fixtures/bundles.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";

function render(stack: object) {
  const spec = specOf(stack);
  return renderApiServer(spec, nodeOf(spec, "cp-1"), ["https://192.0.2.11:2379"]);
}

const corp = { issuerUrl: "https://id.example.com/", audiences: ["kubectl"] };
const webhook = { url: "https://hook.example.com/review" };
const issuersOf = (oidc: object) =>
  yamlOf(render({ authentication: { oidc } }), "authentication.yaml").jwt;

test("each issuer's users and groups get its name as their prefix, unless it says otherwise", () => {
  const partner = {
    ...corp,
    issuerUrl: "https://partner.example.com",
    usernameClaim: "email",
    usernamePrefix: "-",
    groupsPrefix: "guest/",
  };
  const [first, second] = issuersOf({ partner, corp });
  expect(first.issuer.url).toBe("https://id.example.com/");
  expect([first.claimMappings, second.claimMappings]).toEqual([
    { username: { claim: "sub", prefix: "corp:" }, groups: { claim: "groups", prefix: "corp:" } },
    { username: { claim: "email", prefix: "" }, groups: { claim: "groups", prefix: "guest/" } },
  ]);
});

test.each(Object.values(subjects))("no issuer can name %s, which has a role", (subject) => {
  const [names] = issuersOf({ corp })[0].userValidationRules;
  expect(names.expression).toContain(`'${subject.replace(/:.*/, ":")}'`);
});

test("a webhook's kubeconfig has its CA, and the client's key only by path", () => {
  const certificateAuthority = rootCertificates[0];
  const unit = render({
    authentication: { webhook: { ...webhook, certificateAuthority, cacheTtl: "1m" } },
  });
  const { clusters, users } = yamlOf(
    unit,
    flagsOf(unit)["authentication-token-webhook-config-file"],
  );
  expect(flagsOf(unit)["authentication-token-webhook-cache-ttl"]).toBe("60s");
  expect(atob(clusters[0].cluster["certificate-authority-data"]).replace(/\s/g, "")).toBe(
    certificateAuthority.replace(/\s/g, ""),
  );
  expect(users[0].user).toEqual({
    "client-certificate": flagsOf(unit)["kubelet-client-certificate"],
    "client-key": flagsOf(unit)["kubelet-client-key"],
  });
});

test("the authorization webhook comes last", () => {
  const { authorizers } = yamlOf(render({ authorization: { webhook } }), "authorizers.json");
  expect(authorizers.map(({ type }) => type)).toEqual(["Node", "RBAC", "Webhook"]);
  expect(authorizers[2].webhook).toMatchObject({ authorizedTTL: "300s", unauthorizedTTL: "30s" });
});

test("flags that would clash with the authorization file go into it", () => {
  const extraArgs = {
    "authorization-mode": "Node,Webhook,RBAC",
    "authorization-webhook-config-file": "/etc/kubernetes/pki/hook.conf",
    "authorization-webhook-cache-authorized-ttl": "0s",
  };
  const unit = render({ apiServer: { extraArgs } });
  const { authorizers } = yamlOf(unit, "authorizers.json");
  expect(authorizers.map(({ type }) => type)).toEqual(["Node", "Webhook", "RBAC"]);
  expect(authorizers[1].webhook).toMatchObject({
    connectionInfo: { kubeConfigFile: "/etc/kubernetes/pki/hook.conf" },
    authorizedTTL: "1ns",
    unauthorizedTTL: "30s",
    subjectAccessReviewVersion: "v1beta1",
  });
  const flags = Object.keys(flagsOf(unit)).filter((name) => name.startsWith("authorization-"));
  expect(flags).toEqual(["authorization-config"]);
});

test("an audit policy replaces Keelson's, with its rules in order", () => {
  const rules = [
    { level: "None", resources: [{ group: "", resources: ["pods/log"] }], namespaces: ["", "no"] },
    { level: "Metadata" },
  ];
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules };
  expect(yamlOf(render({ audit: { policy } }), "audit-policy.yaml")).toEqual(policy);
});

test("Pod Security warns of what it enforces, and always exempts kube-system", () => {
  const podSecurity = {
    enforce: "baseline",
    audit: "restricted",
    version: "v1.33",
    exemptNamespaces: "storage",
  };
  const unit = render({ podSecurity });
  const [{ configuration }] = yamlOf(unit, flagsOf(unit)["admission-control-config-file"]).plugins;
  expect(configuration).toMatchObject({
    defaults: {
      enforce: "baseline",
      warn: "baseline",
      audit: "restricted",
      "enforce-version": "v1.33",
    },
    exemptions: { namespaces: ["kube-system", "storage"] },
  });
});
