import { ComponentResource, type ComponentResourceOptions, type Resource } from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import { unitId } from "../../engine/rollout/unit-id.ts";
import { declareGatedCommand } from "../../engine/ssh/gated-command.ts";
import { asRoot } from "../../engine/unit/scripts.ts";
import type { Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { firstControlPlaneNode } from "../../workload/api-task.ts";
import { featureLabel } from "../../workload/workload.ts";
import { feature } from "./names.ts";

interface VpaCrdRemovalArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** What gives the hosts' admin.conf its rights. */
  readonly adminAccess: Resource;
}

/**
 * Deletes the CRDs that `Vpa` leaves behind, once, when it is created. Switching `retainOnDelete`
 * off would not do: Pulumi reads that from the state, so it would take a run before the one that
 * disables, and could not reach CRDs that have left the state.
 */
export class VpaCrdRemoval extends ComponentResource {
  constructor(name: string, args: VpaCrdRemovalArgs, opts?: ComponentResourceOptions) {
    super("keelson:index:VpaCrdRemoval", name, {}, opts);
    const { spec, hosts, adminAccess } = args;
    const node = firstControlPlaneNode(spec);
    const create = asRoot(
      node,
      ...["/usr/local/bin/kubectl", "delete", "customresourcedefinitions", "--timeout=5m"],
      `--selector=${featureLabel}=${feature}`,
      `--kubeconfig=${paths.kubernetes}/admin.conf`,
      `--cache-dir=${paths.keelson}/kubectl-cache`,
    );
    const inputs = { connection: hosts.of(node).machine.connection, create };
    const kubectl = hosts.units([unitId(node, "kubectl")]);
    const dependsOn = kubectl.then((units) => [...units, adminAccess]);
    declareGatedCommand(
      `${name}/vpa-crd-removal`,
      node,
      { ...inputs, addPreviousOutputInEnv: false },
      { parent: this, dependsOn, ignoreChanges: Object.keys(inputs) },
    );
    this.registerOutputs();
  }
}
