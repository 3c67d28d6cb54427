import { admissionregistration, apiextensions } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions, mergeOptions } from "@pulumi/pulumi";
import { childOptions } from "../../workload/child-options.ts";
import { declareWorkloads, type ServerArgs, tlsOf } from "../../workload/index.ts";
import { feature } from "./names.ts";
import { renderVpa } from "./render.ts";

export type VpaArgs = ServerArgs;

/** The Vertical Pod Autoscaler. Its webhook is registered last, and so is removed first. */
export class Vpa extends ComponentResource {
  constructor(name: string, args: VpaArgs, opts: ComponentResourceOptions = {}) {
    super("keelson:index:Vpa", name, {}, opts);
    const { spec, certificate } = args;
    const { crds, workloads, webhook } = renderVpa(spec, tlsOf(certificate));
    const child = childOptions(this, opts);

    // Users' objects would go with their CRD.
    const retained = { ...child, retainOnDelete: true };
    const definitions = Object.entries(crds).map(
      ([plural, crd]) =>
        new apiextensions.v1.CustomResourceDefinition(`${name}-${plural}`, crd, retained),
    );
    const deployments = declareWorkloads(
      name,
      { ...args, feature, workloads },
      mergeOptions(child, { dependsOn: definitions }),
    );
    new admissionregistration.v1.MutatingWebhookConfiguration(
      `${name}-${feature}`,
      webhook,
      mergeOptions(child, { dependsOn: deployments }),
    );
    this.registerOutputs();
  }
}
