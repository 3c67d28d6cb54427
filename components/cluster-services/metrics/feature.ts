import { core, rbac } from "@pulumi/kubernetes";
import type { Feature } from "../../engine/feature.ts";
import { ports } from "../../spec/index.ts";
import { childOptions } from "../../workload/child-options.ts";
import { renderMetrics } from "./render.ts";

/** Lets scrapers find the control plane's and etcd's metrics, and read them. */
export const metrics: Feature = {
  name: "metrics",
  isOn: (spec) => spec.metrics.enabled,
  stage: "objects",
  ports: () =>
    [ports.etcdHealth, ports.controllerManager, ports.scheduler].map((number) => ({
      protocol: "tcp",
      number,
      nodes: "control-plane",
      openTo: "nodes",
      traffic: { from: "all", purpose: "the control plane's metrics", isOptional: true },
    })),
  reservedObjects: () => [
    "Service kube-system/(etcd|kube-(apiserver|controller-manager|scheduler))-metrics",
  ],
  resources: ({ name, spec, options }, parent) => {
    const objects = renderMetrics(spec);
    const prefix = `${name}-metrics`;
    const child = childOptions(parent, options);

    for (const [component, service] of Object.entries(objects.services)) {
      new core.v1.Service(`${prefix}-${component}`, service, child);
    }
    new rbac.v1.ClusterRole(`${prefix}-scraper`, objects.scraperRole, child);
    new rbac.v1.Role(`${prefix}-discovery`, objects.discoveryRole, child);
    if (spec.metrics.scrapers.length > 0) {
      new rbac.v1.ClusterRoleBinding(`${prefix}-scraper`, objects.scraperBinding, child);
      new rbac.v1.RoleBinding(`${prefix}-discovery`, objects.discoveryBinding, child);
    }
  },
};
