import { apiregistration, rbac } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions, mergeOptions } from "@pulumi/pulumi";
import { childOptions } from "../../workload/child-options.ts";
import { declareWorkloads, type ServerArgs, tlsOf } from "../../workload/index.ts";
import { feature, renderMetricsServer } from "./render.ts";

export type MetricsServerArgs = ServerArgs;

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
