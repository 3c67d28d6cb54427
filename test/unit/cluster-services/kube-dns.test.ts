import { describe, expect, test } from "vitest";
import { renderDns } from "../../../components/cluster-services/dns/render.ts";
import { parseSpec } from "../../../components/spec/index.ts";
import { filesOf } from "../../fixtures/pod-files.ts";

const nodes = { "cp-1": { address: "192.0.2.11", role: "control-plane" } };
const base = { kubernetesVersion: "1.34.3", ssh: { user: "root" }, nodes };
const render = (dns = {}, rest = {}) =>
  renderDns(parseSpec({ ...base, dns: { provider: "kube-dns", ...dns }, ...rest }));
const podOf = ({ deployment }) => deployment.spec.template.spec;
const containerOf = (objects, name) => podOf(objects).containers.find((each) => each.name === name);
const stubDomains = { "corp.example": ["192.0.2.53:5353", "2001:db8::53"] };

test("a switch leaves the Service and the ConfigMap alone, and shares no other object", () => {
  const [classic, core] = ["kube-dns", "coredns"].map((provider) =>
    render({ provider, stubDomains }),
  );
  expect(classic.service).toEqual(core.service);
  expect(classic.settings).toEqual(core.settings);
  expect(classic.deployment.spec.template.metadata.labels).toMatchObject(
    core.service.spec.selector,
  );
  expect(classic.deployment.spec.selector).not.toEqual(core.deployment.spec.selector);
  for (const key of ["serviceAccount", "role", "binding", "deployment", "disruptionBudget"]) {
    expect(classic[key].metadata.name).not.toBe(core[key].metadata.name);
  }
  const served = podOf(classic).containers.flatMap(({ ports = [] }) => ports);
  expect(served.map(({ containerPort }) => containerPort)).toEqual(
    core.service.spec.ports.map(({ port }) => port),
  );
});

test("the pods carry a copy of the kube-dns ConfigMap, and roll when it changes", () => {
  const objects = render({ stubDomains });
  expect(objects.configMap).toBeUndefined();
  expect(filesOf(objects.deployment.spec.template)).toEqual(objects.settings.data);
  expect(objects.deployment.spec.template.metadata).not.toEqual(
    render().deployment.spec.template.metadata,
  );
  expect(containerOf(objects, "dnsmasq").args).toContain("-restartDnsmasq=false");
});

test("a stopping pod of either provider turns unready seconds before it stops answering", () => {
  const unreadyAfter = ({ readinessProbe: probe }) => probe.periodSeconds * probe.failureThreshold;
  const classic = render();
  const { seconds } = containerOf(classic, "dnsmasq").lifecycle.preStop.sleep;
  expect(containerOf(classic, "sidecar").lifecycle).toBeUndefined();
  expect(seconds - unreadyAfter(containerOf(classic, "sidecar"))).toBeGreaterThan(5);
  expect(podOf(classic).terminationGracePeriodSeconds).toBeGreaterThan(seconds);

  const core = render({ provider: "coredns" });
  const [, lameduck] = /lameduck (\d+)s/.exec(core.configMap.data.Corefile);
  expect(lameduck - unreadyAfter(containerOf(core, "coredns"))).toBeGreaterThan(5);
});

test("dnsmasq sends kube-dns the cluster's zones, unless a stub domain takes a reverse zone", () => {
  const network = { clusterDomain: "k8s.example" };
  const objects = render({ stubDomains: { "in-addr.arpa": ["192.0.2.53"] } }, { network });
  expect(containerOf(objects, "dnsmasq").args.filter((arg) => arg.startsWith("--server"))).toEqual([
    "--server=/k8s.example/127.0.0.1#10053",
    "--server=/ip6.arpa/127.0.0.1#10053",
  ]);
  expect(JSON.stringify(objects)).not.toContain("cluster.local");
});

test.each([{ us: "US.Example.", eu: "eu.example" }, "us=us.example, eu = eu.example"])(
  "federations are published as pairs, and allow listing Nodes: %j",
  (federations) => {
    const { settings, role } = render({ federations });
    expect(settings.data).toEqual({ federations: "eu=eu.example,us=us.example" });
    expect(role.rules.flatMap(({ resources }) => resources)).toContain("nodes");
    expect(render().role.rules.flatMap(({ resources }) => resources)).not.toContain("nodes");
  },
);

test("the Service is dual stack only in a cluster that is", () => {
  const ipv6 = { podCidr: "fd00:244::/56", serviceCidr: "fd00:96::/112" };
  const dualNodes = { "cp-1": { ...nodes["cp-1"], ipv6Address: "2001:db8::11" } };
  expect(render({}, { network: { ipv6 }, nodes: dualNodes }).service.spec).toMatchObject({
    clusterIP: "10.96.0.10",
    ipFamilyPolicy: "PreferDualStack",
  });
  expect(render().service.spec).not.toHaveProperty("ipFamilyPolicy");
});

describe("refuses", () => {
  const withPort = "[2001:db8::53]:5353";
  test.each([
    [{ provider: "bind" }, /dns\.provider: .*kube-dns/],
    [{ provider: "coredns", federations: { eu: "eu.example" } }, /Set dns\.provider to kube-dns/],
    [{ federations: { "e.u": "eu.example" } }, /is not a federation name/],
    [{ federations: { default: "eu.example" } }, /is also a namespace/],
    [{ federations: { eu: "a.example,us=b.example" } }, /is not a domain name/],
    [{ federations: "eu=a.example,eu=b.example" }, /dns\.federations: /],
    [{ stubDomains: { "corp.example": [withPort] } }, /Write 2001:db8::53 for port 53/],
    [{ stubDomains: { "corp.example": withPort } }, /cannot give an IPv6 server a port/],
    [{ upstreamNameservers: [withPort] }, /upstreamNameservers.*cannot give an IPv6 server a port/],
  ])("%j", (dns, message) => {
    expect(() => render(dns)).toThrow(message);
  });
});
