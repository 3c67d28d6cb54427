import { ComponentResource, type ComponentResourceOptions } from "@pulumi/pulumi";
import { declareGatedCommand } from "../../engine/ssh/gated-command.ts";
import { asRoot } from "../../engine/unit/scripts.ts";
import { paths } from "../../spec/paths.ts";
import { type AdminArgs, firstControlPlaneNode, kubectlReady } from "../../workload/api-task.ts";
import { featureLabel } from "../../workload/workload.ts";
import { feature } from "./names.ts";

/**
 * Deletes the CRDs that `Vpa` leaves behind, once, when it is created. Switching `retainOnDelete`
 * off would not do: Pulumi reads that from the state, so it would take a run before the one that
 * disables, and could not reach CRDs that have left the state.
 */
export class VpaCrdRemoval extends ComponentResource {
  constructor(name: string, args: AdminArgs, opts?: ComponentResourceOptions) {
    super("keelson:index:VpaCrdRemoval", name, {}, opts);
    const node = firstControlPlaneNode(args.spec);
    const create = asRoot(
      node,
      ...["/usr/local/bin/kubectl", "delete", "customresourcedefinitions", "--timeout=5m"],
      `--selector=${featureLabel}=${feature}`,
      `--kubeconfig=${paths.kubernetes}/admin.conf`,
      `--cache-dir=${paths.keelson}/kubectl-cache`,
    );
    const inputs = { connection: args.hosts.of(node).machine.connection, create };
    const options = {
      parent: this,
      dependsOn: kubectlReady(args),
      ignoreChanges: Object.keys(inputs),
    };
    declareGatedCommand(`${name}/vpa-crd-removal`, node, inputs, options);
    this.registerOutputs();
  }
}
