import { apps, core, rbac } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions, mergeOptions } from "@pulumi/pulumi";
import type { Resource } from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import { digestOf } from "../../engine/unit/credentials.ts";
import type { Spec } from "../../spec/index.ts";
import { declareApiTask } from "../../workload/api-task.ts";
import { childOptions } from "../../workload/child-options.ts";
import { declareTrial } from "../../workload/trial.ts";
import { renderKubeProxy, renderTrial } from "./render.ts";

export interface KubeProxyArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** What gives the hosts' admin.conf its rights. */
  readonly adminAccess: Resource;
}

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
    declareApiTask(
      `${prefix}-rollout`,
      // The digest makes the command run again with each edit.
      {
        ...args,
        script: "cluster-services/kube-proxy/await-rollout.sh",
        words: [digestOf(JSON.stringify(objects.daemonSet))],
      },
      { parent: this, after: pods },
    );
    this.registerOutputs();
  }
}
