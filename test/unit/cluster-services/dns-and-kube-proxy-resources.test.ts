import { Provider } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { Dns } from "../../../components/cluster-services/dns/index.ts";
import { KubeProxy } from "../../../components/cluster-services/kube-proxy/index.ts";
import { parseSpec } from "../../../components/spec/index.ts";

const settings = {
  kubernetesVersion: "1.34.3",
  ssh: { user: "root" },
  nodes: { "cp-1": { address: "192.0.2.11", role: "control-plane" } },
};

await pulumi.runtime.setMocks({
  newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
  call: () => ({}),
});
const provider = new Provider("cluster");
const anchor = new Provider("anchor");
const api = new Provider("api");
const hosts = {
  of: () => ({ machine: { connection: {} }, command: () => "true" }),
  units: () => Promise.resolve([]),
  plan: Promise.resolve({ facts: new Map(), deferred: new Set() }),
};

const resolved = (input) => new Promise((resolve) => pulumi.output(input).apply(resolve));

test.each([
  {
    Component: KubeProxy,
    names: [
      "ServiceAccount dev-kube-proxy",
      "ClusterRoleBinding dev-kube-proxy",
      "ConfigMap dev-kube-proxy",
      "DaemonSet dev-kube-proxy",
    ],
  },
  {
    Component: Dns,
    names: [
      "ConfigMap dev-dns",
      "Service dev-dns",
      "ServiceAccount dev-dns-coredns",
      "ClusterRole dev-dns-coredns",
      "ClusterRoleBinding dev-dns-coredns",
      "ConfigMap dev-dns-coredns",
      "Deployment dev-dns-coredns",
      "PodDisruptionBudget dev-dns-coredns",
    ],
  },
  {
    Component: Dns,
    dns: { provider: "kube-dns" },
    names: [
      "ConfigMap dev-dns",
      "Service dev-dns",
      "ServiceAccount dev-dns-kube-dns",
      "ClusterRole dev-dns-kube-dns",
      "ClusterRoleBinding dev-dns-kube-dns",
      "Deployment dev-dns-kube-dns",
      "PodDisruptionBudget dev-dns-kube-dns",
    ],
  },
])("$Component.name keeps its children's names and gives each the options", async (expected) => {
  const declared = [];
  new expected.Component(
    "dev",
    { spec: parseSpec({ ...settings, dns: expected.dns }), hosts, adminAccess: api },
    {
      providers: [provider],
      dependsOn: Promise.resolve([api]),
      deletedWith: anchor,
      transformations: [(resource) => void declared.push(resource)],
    },
  );
  const children = declared.filter(({ type }) => type.startsWith("kubernetes:"));
  expect(children.map(({ props, name }) => `${props.kind} ${name}`)).toEqual(expected.names);
  for (const { resource, type, opts } of children) {
    expect(resource.getProvider(type)).toBe(provider);
    expect(opts.deletedWith).toBe(anchor);
    expect(await resolved(opts.dependsOn)).toContain(api);
  }
});

test("a command follows the DNS rollout, and changes with the settings alone", async () => {
  async function handover(dns) {
    const declared = [];
    const transformations = [(resource) => void declared.push(resource)];
    const args = { spec: parseSpec({ ...settings, dns }), hosts, adminAccess: api };
    new Dns("dev", args, { providers: [provider], transformations });
    const { props, opts } = declared.find(({ name }) => name === "dev-dns-handover");
    const deployment = declared.find(({ props }) => props.kind === "Deployment");
    expect(await resolved(opts.dependsOn)).toContain(deployment.resource);
    expect(props.create).toContain(
      deployment.props.spec.template.metadata.annotations["checksum/config"],
    );
    return props.create;
  }
  const before = await handover({});
  expect(await handover({ replicas: 3 })).toBe(before);
  expect(await handover({ upstreamNameservers: ["192.0.2.1"] })).not.toBe(before);
});
