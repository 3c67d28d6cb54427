import * as pulumi from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import type { Spec } from "../../spec/index.ts";
import { controlPlaneUnits } from "./units.ts";

export interface ControlPlaneArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly etcdEndpoints: readonly string[];
}

/** The API server, controller manager and scheduler on each control-plane node, and root's kubectl. */
export class ControlPlane extends pulumi.ComponentResource {
  constructor(name: string, args: ControlPlaneArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:ControlPlane", name, {}, opts);
    for (const unit of controlPlaneUnits(() => args.etcdEndpoints)) {
      args.hosts.declareUnits(unit, { parent: this });
    }
    this.registerOutputs();
  }
}
