import * as pulumi from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import type { Spec } from "../../spec/index.ts";
import { declareAdmissions } from "./firewall/firewall-admission.ts";
import { balancerUnit, kubeletUnit, rosterUnit, runtimeUnit } from "./units.ts";

export interface NodesArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly etcdEndpoints: readonly string[];
  /** What gives the admin kubeconfig its rights. */
  readonly adminAccess: pulumi.Resource;
}

/** Turns each host into a Node: containerd, the kubelet, the API balancer, labels and taints. */
export class Nodes extends pulumi.ComponentResource {
  constructor(name: string, args: NodesArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Nodes", name, {}, opts);
    const { hosts, etcdEndpoints, adminAccess } = args;

    const admissions = declareAdmissions(name, args, this);
    for (const unit of [runtimeUnit, kubeletUnit, balancerUnit]) {
      hosts.declareUnits(unit, ({ role }) => ({
        parent: this,
        dependsOn: role === "control-plane" ? admissions : [],
      }));
    }
    const roster = rosterUnit(() => etcdEndpoints);
    hosts.declareUnits(roster, { parent: this, dependsOn: [adminAccess] });
    this.registerOutputs();
  }
}
