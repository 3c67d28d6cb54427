import * as pulumi from "@pulumi/pulumi";
import type { Facts } from "../host/facts.ts";
import type { Hosts } from "../host/index.ts";
import type { Spec } from "../spec/index.ts";

export interface RebootsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** The value of `maintenance.rebootedAt`. */
  readonly request: string;
}

/** Five to ten seconds each, which gives a server at least ten minutes to boot. */
const dialsForABoot = { dialErrorLimit: 120, perDialTimeout: 5 };

/** Reboots each node once for each request. A reboot cuts SSH, so it takes two commands. */
export class Reboots extends pulumi.ComponentResource {
  constructor(name: string, args: RebootsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Reboots", name, {}, opts);
    const { spec, hosts, request } = args;
    const reason = ({ reboots, units }: Facts): string | undefined => {
      if (reboots.includes(request)) return undefined;
      return units.has("kubelet") ? "the node drains and reboots" : "a new node needs no reboot";
    };

    const child = { parent: this };
    const step = { words: [request], reason };
    for (const node of spec.nodes) {
      hosts.declareStep(node, { ...step, name: "reboot", script: "maintenance/reboot.sh" }, child);
      hosts.declareStep(
        node,
        { ...step, name: "resume", script: "maintenance/resume.sh", dialling: dialsForABoot },
        child,
      );
    }
    this.registerOutputs();
  }
}
