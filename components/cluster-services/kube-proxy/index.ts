import { apps, core, rbac } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions, mergeOptions } from "@pulumi/pulumi";
import { digestOf } from "../../engine/unit/credentials.ts";
import { type AdminArgs, declareApiTask } from "../../workload/api-task.ts";
import { childOptions } from "../../workload/child-options.ts";
import { declareTrial } from "../../workload/trial.ts";
import { renderKubeProxy, renderTrial } from "./render.ts";

export type KubeProxyArgs = AdminArgs;

/** Makes Service addresses work on every node. Created means ready on all that are alive. */
export class KubeProxy extends ComponentResource {
  constructor(name: string, args: KubeProxyArgs, opts: ComponentResourceOptions = {}) {
    super("keelson:index:KubeProxy", name, {}, opts);
    const objects = renderKubeProxy(args.spec);
    const prefix = `${name}-kube-proxy`;
    const child = childOptions(this, opts);

    const account = new core.v1.ServiceAccount(prefix, objects.serviceAccount, child);
    const binding = new rbac.v1.ClusterRoleBinding(prefix, objects.binding, child);
    const authorized = mergeOptions(child, { dependsOn: [account, binding] });
    const request = renderTrial(args.spec);
    const trial = declareTrial(name, { ...args, feature: "kube-proxy", request }, authorized);
    const tried = mergeOptions(authorized, { dependsOn: trial });
    new core.v1.ConfigMap(prefix, objects.configMap, tried);
    const pods = new apps.v1.DaemonSet(prefix, objects.daemonSet, tried);
    const script = "cluster-services/kube-proxy/await-rollout.sh";
    // The digest makes the command run again with each edit.
    const words = [digestOf(JSON.stringify(objects.daemonSet))];
    declareApiTask(`${prefix}-rollout`, { ...args, script, words }, { parent: this, after: pods });
    this.registerOutputs();
  }
}
