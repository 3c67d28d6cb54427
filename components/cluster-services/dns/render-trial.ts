import { isIP } from "node:net";
import { imagesOf, type Spec } from "../../spec/index.ts";
import { bindingOf, rbacGroup } from "../../workload/rbac.ts";
import { podTemplate } from "./deployment.ts";
import { serverOf } from "./render.ts";
import { type DnsServer, namespace } from "./server.ts";

const account = "keelson-dns-trial";
const labels = { "keelson.io/dns-trial": "true" };

/** What trial.sh reads. */
export function renderTrial(spec: Spec): object {
  const server = serverOf(spec);
  const template = podTemplate(spec, server);
  return {
    workloads: { [`deployment/${server.name}`]: { replicas: spec.dns.replicas, template } },
    trialRights: rbacObjects(server),
    serviceName: `kubernetes.default.svc.${spec.network.clusterDomain}`,
    outsideName: registryName(imagesOf(spec).coredns),
    stubDomains: spec.dns.stubDomains,
  };
}

function registryName(image: string): string {
  const [host = ""] = image.split(/[:/]/);
  return image.includes("/") && host.includes(".") && !isIP(host) ? host : "registry.k8s.io";
}

/** The script makes and removes these objects itself, so that a failed switch of providers leaves nothing in the state. */
function rbacObjects({ name, rules }: DnsServer): object[] {
  const apiVersion = `${rbacGroup}/v1`;
  const metadata = { name: "keelson:dns-trial", labels };
  // The Deployment's pods may need a new right before Pulumi grants it.
  const subjects = [account, name].map((name) => ({ kind: "ServiceAccount", name, namespace }));
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: account, namespace, labels } },
    { apiVersion, kind: "ClusterRole", metadata, rules },
    { apiVersion, kind: "ClusterRoleBinding", ...bindingOf(metadata, subjects) },
  ];
}
