import { apiregistration, rbac } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions, mergeOptions } from "@pulumi/pulumi";
import type { Resource } from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import type { Spec } from "../../spec/index.ts";
import { childOptions } from "../../workload/child-options.ts";
import { declareWorkloads, type ServingCertificate, tlsOf } from "../../workload/index.ts";
import { feature, renderMetricsServer } from "./render.ts";

export interface MetricsServerArgs {
  readonly spec: Spec;
  readonly certificate: ServingCertificate;
  /** With `hosts` and `adminAccess`, a change is tried first, and goes back if it fails. */
  readonly hosts?: Hosts;
  /** What gives the hosts' admin.conf its rights. */
  readonly adminAccess?: Resource;
}

/** The resource metrics API. Created means that an API server has reached it. */
export class MetricsServer extends ComponentResource {
  constructor(name: string, args: MetricsServerArgs, opts: ComponentResourceOptions = {}) {
    super("keelson:index:MetricsServer", name, {}, opts);
    const { spec, certificate } = args;
    const { workload, readerRole, apiService } = renderMetricsServer(spec, tlsOf(certificate));
    const child = childOptions(this, opts);

    new rbac.v1.ClusterRole(`${name}-metrics-reader`, readerRole, child);
    const deployments = declareWorkloads(name, { ...args, feature, workloads: [workload] }, child);
    // Created last and deleted first: a registered API that does not answer stalls the deletion of
    // namespaces.
    const last = mergeOptions(child, { dependsOn: deployments });
    new apiregistration.v1.APIService(`${name}-${feature}`, apiService, last);
    this.registerOutputs();
  }
}
