import * as pulumi from "@pulumi/pulumi";
import type { UnitDefinition } from "../host/bundle.ts";
import type { Hosts } from "../host/index.ts";
import { paths } from "../host/paths.ts";
import { rotationSettings, rotationText } from "../host/rotation.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";

export interface RotationArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** All that a stage changes before this ends it. */
  readonly after: Promise<pulumi.Resource[]>;
}

/** Ends each stage of a rotation with the work inside the cluster. The next stage waits for that. */
export class Rotation extends pulumi.ComponentResource {
  constructor(name: string, args: RotationArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Rotation", name, {}, opts);
    const { spec, hosts, after } = args;
    const unit: UnitDefinition = {
      name: "rotation",
      driver: "rotation/stage.sh",
      settings: rotationSettings(spec),
      files: [{ path: `${paths.keelson}/rotation`, content: rotationText(spec) || "none" }],
    };
    for (const node of controlPlaneNodes(spec)) {
      hosts.declareUnit(node, unit, { parent: this, dependsOn: after });
    }
    this.registerOutputs();
  }
}
