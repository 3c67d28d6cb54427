import * as pulumi from "@pulumi/pulumi";
import type { Step } from "../host/host.ts";
import type { Hosts } from "../host/index.ts";
import type { StepName } from "../host/order.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";

export interface HibernationArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** All else that a run does. */
  readonly after: Promise<pulumi.Resource[]>;
}

/** Stops the cluster from the top down. Waking needs nothing: what is down starts. */
export class Hibernation extends pulumi.ComponentResource {
  constructor(name: string, args: HibernationArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Hibernation", name, {}, opts);
    const { spec, hosts, after } = args;
    const options = { parent: this, dependsOn: hosts.noteBedtime(after) };

    const workloads: Step = {
      name: "sleep-workloads",
      script: "hibernation/stop-workloads.sh",
      words: [String(spec.hibernation.timeoutSeconds)],
      reason: () => "workloads and add-ons stop",
    };
    for (const node of controlPlaneNodes(spec).slice(0, 1))
      hosts.declareStep(node, workloads, options);
    for (const node of controlPlaneNodes(spec)) {
      const controllers = stopping("sleep-controllers", "controllers", "the controllers stop");
      hosts.declareStep(node, controllers, options);
      hosts.declareStep(node, stopping("sleep-api", "api", "the API server stops"), options);
    }
    for (const node of spec.nodes) {
      hosts.declareStep(node, stopping("sleep", "all", "the node stops"), options);
    }
    this.registerOutputs();
  }
}

/** These also run on a sleeping cluster, for a host that was away or that somebody woke. */
function stopping(name: StepName, part: string, text: string): Step {
  return {
    name,
    script: "hibernation/sleep.sh",
    words: [part],
    runsInSleep: true,
    reason: ({ sleep }, { isAsleep }) => (isAsleep && sleep === "asleep" ? undefined : text),
  };
}
