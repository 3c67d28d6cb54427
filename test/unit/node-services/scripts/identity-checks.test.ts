import { once } from "node:events";
import { createServer } from "node:https";
import { afterAll, beforeAll, describe } from "vitest";
import { renderVariables } from "../../../../components/engine/unit/file-set.ts";
import { identityServers } from "../../../../components/node-services/control-plane/render-identity-servers.ts";
import { newAuthority } from "../../../fixtures/authorities.ts";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const [ca, otherCa] = [newAuthority("right"), newAuthority("wrong")];
const leaf = newAuthority("server", { issuer: ca, extensions: ["subjectAltName=IP:127.0.0.1"] });
const server = createServer({ cert: leaf.certificate, key: leaf.privateKey }, (_, response) =>
  response.end(JSON.stringify({ issuer: urlOf("/realm") })),
);
const urlOf = (path) => `https://127.0.0.1:${server.address().port}${path}`;
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close());

const right = { path: "/realm", authority: ca };
const [wrongCa, wrongPath] = [
  { ...right, authority: otherCa },
  { ...right, path: "/realm/" },
];

function settingsOf({ issuers = [], webhook }) {
  const entry = ({ path, authority }) => ({
    ...{ issuerUrl: urlOf(path), url: urlOf(path) },
    certificateAuthority: authority.certificate,
  });
  const authentication = { oidc: issuers.map(entry), webhook: webhook && entry(webhook) };
  const DRIVER = "control-plane/identity-checks.sh";
  return { DRIVER, ...identityServers({ authentication, authorization: {} }) };
}

function change(host: FakeHost, before, after) {
  host.copyScripts("control-plane");
  host.remove("commands/curl");
  host.hurry();
  host.write("etc/kubernetes/pki/apiserver-kubelet-client.crt", leaf.certificate);
  host.write("etc/kubernetes/pki/apiserver-kubelet-client.key", leaf.privateKey);
  host.settle("api", settingsOf(before));
  const next = `keelson/units/api/next/files${host.keelson}/settings/api.env`;
  host.write(next, renderVariables(settingsOf(after)));
  const load = 'source "$KEELSON/bin/host/checks.sh"; use_driver api next';
  return host.drive("api", `${load}; require_checks "$(identity_checks 2>/dev/null)"`);
}

describe.concurrent("an edit of the identity servers", () => {
  test.for([
    { what: "an issuer's CA", after: { issuers: [wrongCa] }, says: "does not answer node-1" },
    { what: "an issuer's URL", after: { issuers: [wrongPath] }, says: "calls itself" },
    { what: "a webhook's CA", after: { webhook: wrongCa }, says: "The webhook https://" },
  ])("fails if it breaks $what", async ({ after, says }, { host, expect }) => {
    const outcome = await change(host, { issuers: [right], webhook: right }, after);
    expect(outcome).toEqual({ status: 1, output: expect.stringContaining(says) });
  });

  test.for([
    { what: "adds one that is yet to start", before: [right], after: [right, wrongCa] },
    { what: "removes one", before: [right, right], after: [right] },
    { what: "edits one that did not answer", before: [wrongCa], after: [wrongPath] },
  ])("passes if it $what", async ({ before, after }, { host, expect }) => {
    expect((await change(host, { issuers: before }, { issuers: after })).status).toBe(0);
  });
});
