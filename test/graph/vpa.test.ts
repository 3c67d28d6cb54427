import { expect, test } from "vitest";
import { keyFrom } from "../fixtures/keys.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const declare = (changes, run) => declareCluster(specOf({ nodes: nodeMap(1, 0), ...changes }), run);
const off = await declare({});
const on = await declare({ vpa: { enabled: true } });

const addedBy = ({ resources }) =>
  resources.filter(({ urn }) => !off.resources.some((other) => other.urn === urn));
const ofKind = ({ resources }, kind) => resources.filter(({ type }) => type.endsWith(`:${kind}`));
const one = (kind, id) => ofKind(on, kind).find((resource) => resource.id === id);
const urnsOf = (list) => list.map(({ urn }) => urn);
const objects = addedBy(on).filter(({ type }) => type.startsWith("kubernetes:"));

test("types, names and parents are permanent", async () => {
  const lines = addedBy(on).map(({ urn }) => `${urn.split("::").slice(2).join(" ")}\n`);
  expect(on.errors).toEqual([]);
  expect(new Set(lines).size).toBe(lines.length);
  await expect(lines.join("")).toMatchFileSnapshot("../golden/vpa-resources.txt");
});

test("turning it on changes nothing on any host", () => {
  const sent = ({ commands }) =>
    commands
      .filter(({ id }) => id.includes("/"))
      .map(({ id, inputs }) => [id, inputs.create, inputs.stdin]);
  expect(sent(on)).toEqual(sent(off));
});

test("metrics-server alone brings no part of VPA", async () => {
  const ids = addedBy(await declare({ metricsServer: { enabled: true } })).map(({ urn }) => urn);
  expect(ids.filter((urn) => urn.includes("APIService"))).toHaveLength(1);
  expect(ids.filter((urn) => /vpa/i.test(urn))).toEqual([]);
});

test("its objects use Keelson's provider, wait for the pod network, and need no API to be destroyed", () => {
  const [provider] = ofKind(on, "kubernetes");
  const network = on.units.find(({ id }) => id === "cp-1/pod-network");
  for (const object of objects) {
    expect(object.provider, object.urn).toContain(provider.urn);
    expect(object.dependencies, object.urn).toContain(network.urn);
    expect(object.deletedWith, object.urn).toBe(one("Stash", "objects").urn);
  }
});

test("registrations come after their pods, and so go before them; pods come after the CRDs", () => {
  const deployments = ofKind(on, "Deployment").filter(({ id }) => id.includes("vpa"));
  const crds = urnsOf(ofKind(on, "CustomResourceDefinition"));
  expect([deployments.length, crds.length]).toEqual([3, 2]);
  const [webhook] = ofKind(on, "MutatingWebhookConfiguration");
  expect(webhook.dependencies).toEqual(expect.arrayContaining(urnsOf(deployments)));
  for (const { dependencies } of deployments)
    expect(dependencies).toEqual(expect.arrayContaining(crds));
  const [apiService] = ofKind(on, "APIService");
  expect(apiService.dependencies).toContain(one("Deployment", "cluster-metrics-server").urn);
});

test.each([
  ["vpa-webhook", "cluster-vpa-admission-controller", "MutatingWebhookConfiguration"],
  ["metrics-server", "cluster-metrics-server", "APIService"],
])("%s serves its own certificate, whose key is in one Secret and no diff", (leaf, id, kind) => {
  const { inputs } = ofKind(on, kind)[0];
  const { service, caBundle } = inputs.spec ?? inputs.webhooks[0].clientConfig;
  expect(one("CertRequest", leaf).inputs.dnsNames).toContain(
    `${service.name}.${service.namespace}.svc`,
  );
  expect(one("LocallySignedCert", leaf).inputs).toMatchObject({
    caCertPem: atob(caBundle),
    allowedUses: ["digital_signature", "server_auth"],
  });
  expect(atob(one("Secret", id).inputs.data["tls.crt"])).toContain(`of cluster/${leaf} `);

  const key = btoa(keyFrom(`cluster/${leaf}`).pem);
  const holding = (part) => on.resources.filter((each) => JSON.stringify(each[part]).includes(key));
  expect(holding("inputs")).toEqual([one("Secret", id)]);
  expect(holding("plain")).toEqual([]);
  expect(one("Deployment", id).plain).toEqual(one("Deployment", id).inputs);
});

test("new certificates change their readers' pods, and their Secrets in place", async () => {
  const renewed = await declare({ vpa: { enabled: true }, pki: { leafValidity: "200d" } });
  const changed = ofKind(renewed, "Deployment").filter(
    ({ id, inputs }) => JSON.stringify(inputs) !== JSON.stringify(one("Deployment", id).inputs),
  );
  expect(changed.map(({ id }) => id)).toEqual([
    "cluster-metrics-server",
    "cluster-vpa-admission-controller",
  ]);
  expect(ofKind(on, "kubernetes")[0].inputs.enableSecretMutable).toBe("true");
});

test("a first preview needs no certificate", async () => {
  const preview = await declare({ vpa: { enabled: true } }, { preview: true });
  expect(preview.errors).toEqual([]);
  expect(urnsOf(preview.resources)).toEqual(urnsOf(on.resources));
});

test("only the CRDs outlive it", () => {
  const retained = on.resources.filter(({ retainOnDelete }) => retainOnDelete);
  expect(retained).toEqual(ofKind(on, "CustomResourceDefinition"));
});

test("removeCrds adds one command, which deletes just those CRDs and never runs again", async () => {
  const removing = await declare({ vpa: { removeCrds: true }, ssh: { user: "ubuntu" } });
  const [command, ...others] = addedBy(removing).filter(({ type }) => !type.startsWith("keelson:"));
  expect([removing.errors, others]).toEqual([[], []]);
  expect(command.inputs.create).toMatch(/^sudo -n \S+kubectl delete customresourcedefinitions /);
  const [, label, value] = /--selector=([^=]+)=(\w+)/.exec(command.inputs.create);
  for (const { inputs } of ofKind(on, "CustomResourceDefinition")) {
    expect(inputs.metadata.labels[label]).toBe(value);
  }
  expect(command.ignoreChanges).toEqual(["connection", "create"]);
  const needs = [
    one("Command", "cp-1/kubectl"),
    one("ClusterRoleBinding", "cluster-cluster-admins"),
  ];
  expect(command.dependencies).toEqual(expect.arrayContaining(urnsOf(needs)));
});
