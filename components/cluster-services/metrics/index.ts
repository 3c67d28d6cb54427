import { core, rbac } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions } from "@pulumi/pulumi";
import type { Spec } from "../../spec/index.ts";
import { childOptions } from "../../workload/child-options.ts";
import { renderMetrics } from "./render.ts";

/** Lets scrapers find the control plane's and etcd's metrics, and read them. */
export class Metrics extends ComponentResource {
  constructor(name: string, { spec }: { spec: Spec }, opts: ComponentResourceOptions = {}) {
    super("keelson:index:Metrics", name, {}, opts);
    const objects = renderMetrics(spec);
    const prefix = `${name}-metrics`;
    const child = childOptions(this, opts);

    for (const [component, service] of Object.entries(objects.services)) {
      new core.v1.Service(`${prefix}-${component}`, service, child);
    }
    new rbac.v1.ClusterRole(`${prefix}-scraper`, objects.scraperRole, child);
    new rbac.v1.Role(`${prefix}-discovery`, objects.discoveryRole, child);
    if (spec.metrics.scrapers.length > 0) {
      new rbac.v1.ClusterRoleBinding(`${prefix}-scraper`, objects.scraperBinding, child);
      new rbac.v1.RoleBinding(`${prefix}-discovery`, objects.discoveryBinding, child);
    }
    this.registerOutputs();
  }
}
