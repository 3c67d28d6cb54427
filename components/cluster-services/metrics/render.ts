import type { core, rbac } from "@pulumi/kubernetes";
import { ports, type Spec } from "../../spec/index.ts";
import { bindingOf } from "../../workload/rbac.ts";
import { allow } from "../../workload/workload.ts";

export interface MetricsObjects {
  /** By component. */
  services: Record<string, core.v1.ServiceArgs>;
  scraperRole: rbac.v1.ClusterRoleArgs;
  scraperBinding: rbac.v1.ClusterRoleBindingArgs;
  discoveryRole: rbac.v1.RoleArgs;
  discoveryBinding: rbac.v1.RoleBindingArgs;
}

const namespace = "kube-system";
const scraper = { name: "keelson:metrics-scraper" };
const discovery = { name: "keelson:metrics-discovery", namespace };

const targets = [
  { component: "kube-apiserver", scheme: "https", port: ports.api },
  { component: "kube-controller-manager", scheme: "https", port: ports.controllerManager },
  { component: "kube-scheduler", scheme: "https", port: ports.scheduler },
  { component: "etcd", scheme: "http", port: ports.etcdHealth },
] as const;

export function renderMetrics({ metrics }: Spec): MetricsObjects {
  const subjects = metrics.scrapers.map((account) => ({ kind: "ServiceAccount", ...account }));
  const verbs = ["list", "watch"];
  return {
    services: Object.fromEntries(targets.map((target) => [target.component, service(target)])),
    scraperRole: {
      metadata: scraper,
      rules: [{ nonResourceURLs: ["/metrics", "/metrics/slis"], verbs: ["get"] }],
    },
    scraperBinding: bindingOf(scraper, subjects),
    // Prometheus watches all three resources, whichever labels it is asked for.
    discoveryRole: {
      metadata: discovery,
      rules: [
        allow("discovery.k8s.io", ["endpointslices"], verbs),
        allow("", ["pods", "services"], verbs),
      ],
    },
    discoveryBinding: bindingOf(discovery, subjects),
  };
}

function service({ component, scheme, port }: (typeof targets)[number]): core.v1.ServiceArgs {
  return {
    metadata: {
      name: `${component}-metrics`,
      namespace,
      labels: { "keelson.io/metrics": component },
      // The Units have checked these pods. Their mirrors in the API may come a minute later.
      annotations: { "pulumi.com/skipAwait": "true" },
    },
    spec: {
      clusterIP: "None",
      selector: { component, tier: "control-plane" },
      // An unready component must stay a target, or nothing alerts on it.
      publishNotReadyAddresses: true,
      ports: [{ name: `${scheme}-metrics`, port }],
    },
  };
}
