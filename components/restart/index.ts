import * as pulumi from "@pulumi/pulumi";
import type { Step } from "../host/host.ts";
import type { Hosts } from "../host/index.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";

export interface PodRestartsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** The value of `maintenance.restartedAt`. */
  readonly request: string;
  /** What stands for every object in the cluster. */
  readonly after: Promise<pulumi.Resource[]>;
}

/** Restarts the labelled pods once for each request. Static pods get the request in their manifests. */
export class PodRestarts extends pulumi.ComponentResource {
  constructor(name: string, args: PodRestartsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:PodRestarts", name, {}, opts);
    const { spec, hosts, request, after } = args;
    const step: Step = {
      name: "restart",
      script: "restart/restart.sh",
      words: [request],
      reason: () => undefined,
    };
    for (const node of controlPlaneNodes(spec).slice(0, 1)) {
      hosts.declareStep(node, step, { parent: this, dependsOn: after });
    }
    this.registerOutputs();
  }
}
