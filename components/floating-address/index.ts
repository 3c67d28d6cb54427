import * as pulumi from "@pulumi/pulumi";
import type { Hosts } from "../host/index.ts";
import { declareDisarmed } from "../host/lost-host.ts";
import { declareRemoval, removalName } from "../host/removal.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";
import { renderFloatingAddress } from "./render.ts";

export interface FloatingAddressArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly address: string;
}

/** An address that one control-plane node with a ready API server holds at a time. */
export class FloatingAddress extends pulumi.ComponentResource {
  constructor(name: string, args: FloatingAddressArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:FloatingAddress", name, {}, opts);
    const { spec, hosts, address } = args;

    for (const node of controlPlaneNodes(spec)) {
      const unit = renderFloatingAddress(spec, node, address);
      const removal = declareRemoval(name, hosts.of(node), unit.name, this);
      hosts.declareUnit(node, unit, { parent: this, dependsOn: [removal] });
    }
    for (const node of spec.lostNodes.filter(({ role }) => role === "control-plane")) {
      declareDisarmed(removalName(name, node, "floating-address"), node, this);
    }
    this.registerOutputs();
  }
}
