import type { Resource } from "@pulumi/pulumi";
import { type AddonContent, Addons } from "../components/addons/index.ts";
import type { ApiAccess } from "../components/api/index.ts";
import { Dns } from "../components/dns/index.ts";
import type { Hosts } from "../components/host/index.ts";
import { KubeProxy } from "../components/kube-proxy/index.ts";
import { Metrics } from "../components/metrics/index.ts";
import { MetricsServer } from "../components/metrics-server/index.ts";
import { PodNetwork } from "../components/network/index.ts";
import { RuntimeClasses } from "../components/node/index.ts";
import { type Pki, subjects } from "../components/pki/index.ts";
import type { Spec } from "../components/spec/index.ts";
import { Vpa, VpaCrdRemoval } from "../components/vpa/index.ts";

interface ServicesArgs {
  readonly spec: Spec;
  readonly addons: readonly AddonContent[];
  readonly hosts: Hosts;
  readonly pki: Pki;
  readonly api: ApiAccess;
}

/**
 * What goes into the cluster once its API is up: what pods need, Keelson's pods, then users'.
 * Returns what stands for all of it.
 */
export function declareServices(
  name: string,
  args: ServicesArgs,
  parent: Resource,
): Promise<Resource[]> {
  const { spec, addons: contents, hosts, pki, api } = args;
  const inCluster = { parent, ...api.objectOptions };
  const onHosts = { spec, hosts, adminAccess: api.adminBinding };
  const addons = new Addons(
    name,
    { spec, keeper: api.keeper, access: api.direct, contents, plan: hosts.plan },
    inCluster,
  );

  const podSupport: Resource[] = [];
  if (spec.network.cni === "builtin") {
    podSupport.push(new PodNetwork(name, { spec, hosts, user: subjects.podNetwork }, inCluster));
  }
  if (spec.kubeProxy.enabled) podSupport.push(new KubeProxy(name, onHosts, inCluster));
  const dependsOn = addons.declareEarly(podSupport).then((early) => [...podSupport, ...early]);
  const withPods = { ...inCluster, dependsOn };

  const builtIn: Resource[] = [new Dns(name, onHosts, withPods)];
  const others = [api.adminBinding];
  if (spec.metricsServer.enabled) {
    const certificate = pki.servingCertificate("metrics-server");
    builtIn.push(new MetricsServer(name, { ...onHosts, certificate }, withPods));
  }
  if (spec.vpa.enabled) {
    const certificate = pki.servingCertificate("vpa-webhook");
    builtIn.push(new Vpa(name, { ...onHosts, certificate }, withPods));
  } else if (spec.vpa.removeCrds) {
    others.push(new VpaCrdRemoval(name, onHosts, { parent }));
  }
  if (spec.metrics.enabled) builtIn.push(new Metrics(name, { spec }, inCluster));
  if (Object.keys(spec.containerd.runtimes).length > 0) {
    builtIn.push(new RuntimeClasses(name, { spec }, inCluster));
  }
  const declared = Promise.all([dependsOn, addons.declareRest(builtIn)]);
  return declared.then((all) => [...all.flat(), ...builtIn, ...others]);
}
