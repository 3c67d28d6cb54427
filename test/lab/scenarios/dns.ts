import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { renderDns } from "../../../components/cluster-services/dns/render.ts";
import { parseSpec } from "../../../components/spec/index.ts";
import { cacheFolder } from "../../../lab/toolchain/cache.ts";
import { publish } from "../../../lab/toolchain/publish.ts";
import { addressesFor, expectNoQueryDropped, startDnsClient } from "../support/dns-client.ts";
import { succeeded } from "../support/stack.ts";

/** A folder of the three images, laid out as the lab's mirror is. The lab does not build them. */
const kubeDnsImages = process.env.KEELSON_KUBE_DNS_IMAGES;
const stubServer = ["10.77.0.1:5353"];
const federations = { world: "fed.example" };
const asKubeDns = { provider: "kube-dns", federations };

const kinds = {
  service: ["v1", "Service"],
  settings: ["v1", "ConfigMap"],
  serviceAccount: ["v1", "ServiceAccount"],
  role: ["rbac.authorization.k8s.io/v1", "ClusterRole"],
  binding: ["rbac.authorization.k8s.io/v1", "ClusterRoleBinding"],
  deployment: ["apps/v1", "Deployment"],
  disruptionBudget: ["policy/v1", "PodDisruptionBudget"],
};

export async function prepareDns(stack) {
  // Narrower than corp.example, which would leave no name for an edit to add.
  const stubDomains = { ...stack.settings.dns?.stubDomains, "db.corp.example": stubServer };
  delete stubDomains["corp.example"];
  stack.settings.dns = { ...stack.settings.dns, stubDomains };
  if (!kubeDnsImages) return undefined;

  const mirror = join(cacheFolder, "mirror");
  await publish(resolve(kubeDnsImages), mirror);
  return () => rm(join(mirror, "registry/registry.k8s.io/dns"), { recursive: true, force: true });
}

export function dns(stack) {
  const service = () => stack.get("service", "kube-dns", "-n", "kube-system");
  const servers = async () => {
    const { items } = await stack.get("pods", "-n", "kube-system", "-l", "k8s-app=kube-dns");
    return items.map(({ metadata }) => metadata.name);
  };

  /** Runs `up`. By its end no earlier DNS pod is left, and none has dropped a query. */
  async function rollTo(provider, expectedInEurope) {
    const [podsBefore, serviceBefore] = await Promise.all([servers(), service()]);
    await expectNoQueryDropped(stack, async () => {
      await stack.up();
      const [answers, pods] = await Promise.all([
        addressesFor(stack, "db.eu.corp.example", { times: 20 }),
        servers(),
      ]);
      expect(answers).toEqual(Array(20).fill(expectedInEurope));
      expect(pods.filter((pod) => podsBefore.includes(pod) || !pod.startsWith(provider))).toEqual(
        [],
      );
    });
    const { metadata, spec } = await service();
    expect(metadata.uid).toBe(serviceBefore.metadata.uid);
    expect(spec.clusterIPs).toEqual(serviceBefore.spec.clusterIPs);
  }

  test("the API server accepts the kube-dns objects", async () => {
    const spec = parseSpec({ ...stack.settings, dns: { ...stack.settings.dns, ...asKubeDns } });
    const items = Object.entries(renderDns(spec)).map(([key, object]) => {
      const [apiVersion, kind] = kinds[key];
      return { apiVersion, kind, ...object };
    });
    const flags = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict"];
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const result = await stack.run(["kubectl", "apply", ...flags, "--filename=-"], { input });
    expect(succeeded(result).match(/\(server dry run\)/g)).toHaveLength(items.length);
  });

  test("the DNS Service has an address in each of the cluster's families", async () => {
    const families = stack.settings.network?.ipv6 ? ["IPv4", "IPv6"] : ["IPv4"];
    expect((await service()).spec.ipFamilies).toEqual(families);
  });

  test("a new stub domain answers as soon as up ends, and no query is dropped", async () => {
    await startDnsClient(stack);
    expect(await addressesFor(stack, "db.eu.corp.example")).toEqual(["NXDOMAIN"]);
    stack.settings.dns.stubDomains["eu.corp.example"] = stubServer;
    await rollTo("coredns", "192.0.2.81");
  });

  const withImages = test.runIf(kubeDnsImages);

  withImages("kube-dns takes over the Service, with stub domains and federations", async () => {
    await startDnsClient(stack);
    Object.assign(stack.settings.dns, asKubeDns);
    await rollTo("kube-dns", "192.0.2.81");
    const { clusterIP } = (await stack.get("service", "kubernetes")).spec;
    for (const name of ["kubernetes.default", "kubernetes.default.world"]) {
      expect(await addressesFor(stack, `${name}.svc.cluster.local`)).toEqual([clusterIP]);
    }
  });

  withImages("kube-dns forgets a stub domain as soon as up ends", async () => {
    await startDnsClient(stack);
    delete stack.settings.dns.stubDomains["eu.corp.example"];
    await rollTo("kube-dns", "NXDOMAIN");
  });

  withImages("CoreDNS takes the Service back", async () => {
    await startDnsClient(stack);
    Object.assign(stack.settings.dns, { provider: "coredns", federations: {} });
    stack.settings.dns.stubDomains["eu.corp.example"] = stubServer;
    await rollTo("coredns", "192.0.2.81");
  });
}
