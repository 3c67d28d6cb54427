import type { apps, core, policy, rbac } from "@pulumi/kubernetes";
import type { Spec } from "../spec/index.ts";
import { renderDeployment } from "./deployment.ts";
import { bindingOf } from "./rbac.ts";
import { disruptionBudget } from "./scheduling.ts";
import { metadataOf, namespace, selectorOf, servicePort, type Workload } from "./workload.ts";

export interface WorkloadObjects {
  serviceAccount: core.v1.ServiceAccountArgs;
  clusterRole: rbac.v1.ClusterRoleArgs;
  clusterBinding: rbac.v1.ClusterRoleBindingArgs;
  role: rbac.v1.RoleArgs;
  binding: rbac.v1.RoleBindingArgs;
  endpoint?: { service: core.v1.ServiceArgs; secret: core.v1.SecretArgs };
  deployment: apps.v1.DeploymentArgs;
  disruptionBudget?: policy.v1.PodDisruptionBudgetArgs;
}

export function renderWorkload(spec: Spec, workload: Workload): WorkloadObjects {
  const metadata = metadataOf(workload);
  const clusterWide = { name: `keelson:${workload.name}`, labels: metadata.labels };
  const namespaced = { ...clusterWide, namespace };
  const subjects = [{ kind: "ServiceAccount", name: workload.name, namespace }];
  return {
    serviceAccount: { metadata },
    clusterRole: { metadata: clusterWide, rules: [...workload.clusterRules] },
    clusterBinding: bindingOf(clusterWide, subjects),
    role: { metadata: namespaced, rules: [...workload.namespaceRules] },
    binding: bindingOf(namespaced, subjects),
    endpoint: endpointOf(workload),
    deployment: renderDeployment(spec, workload),
    disruptionBudget:
      workload.replicas > 1 ? disruptionBudget(metadata, selectorOf(workload)) : undefined,
  };
}

function endpointOf(workload: Workload): WorkloadObjects["endpoint"] {
  if (!workload.endpoint) return undefined;
  const { service, port, tls } = workload.endpoint;
  const metadata = metadataOf(workload);
  return {
    service: {
      // The provider idles ten seconds on any Service. Readiness is the Deployment's to prove.
      metadata: { ...metadata, name: service, annotations: { "pulumi.com/skipAwait": "true" } },
      spec: {
        selector: selectorOf(workload),
        ports: [{ name: "https", protocol: "TCP", port: servicePort, targetPort: port }],
      },
    },
    secret: {
      // A host that renews the certificate takes its field over.
      metadata: { ...metadata, annotations: { "pulumi.com/patchForce": "true" } },
      type: "kubernetes.io/tls",
      data: tls.secretData,
    },
  };
}
