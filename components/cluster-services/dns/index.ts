import { apps, core, policy, rbac } from "@pulumi/kubernetes";
import { ComponentResource, mergeOptions } from "@pulumi/pulumi";
import type { ComponentResourceOptions, CustomResourceOptions, Resource } from "@pulumi/pulumi";
import { type AdminArgs, declareApiTask } from "../../workload/api-task.ts";
import { childOptions } from "../../workload/child-options.ts";
import { configChecksum } from "../../workload/config-volume.ts";
import { declareTrial } from "../../workload/trial.ts";
import { renderDns, serverOf } from "./render.ts";
import { renderTrial } from "./render-trial.ts";

export type DnsArgs = AdminArgs;

/**
 * The `kube-dns` Service and ConfigMap, and CoreDNS or kube-dns behind them. Created means that
 * every replica is ready, which takes a working pod network and kube-proxy.
 */
export class Dns extends ComponentResource {
  constructor(name: string, args: DnsArgs, opts: ComponentResourceOptions = {}) {
    super("keelson:index:Dns", name, {}, opts);
    const objects = renderDns(args.spec);
    const dns = `${name}-dns`;
    // Pulumi deletes last, so in a switch the old server goes only when the new one is ready.
    const server = `${dns}-${args.spec.dns.provider}`;
    const child = childOptions(this, opts);
    const request = renderTrial(args.spec);
    const trial = declareTrial(name, { ...args, feature: "dns", request }, child);
    const tried = mergeOptions(child, { dependsOn: trial });
    const after = (...siblings: Resource[]): CustomResourceOptions =>
      mergeOptions(tried, { dependsOn: siblings });

    new core.v1.ConfigMap(dns, objects.settings, after());
    const service = new core.v1.Service(dns, objects.service, after());

    const account = new core.v1.ServiceAccount(server, objects.serviceAccount, after());
    const role = new rbac.v1.ClusterRole(server, objects.role, after());
    const binding = new rbac.v1.ClusterRoleBinding(server, objects.binding, after(role));
    if (objects.configMap) new core.v1.ConfigMap(server, objects.configMap, after());
    const needs = after(service, account, binding);
    const deployment = new apps.v1.Deployment(server, objects.deployment, needs);
    new policy.v1.PodDisruptionBudget(server, objects.disruptionBudget, after());

    // The provider calls a rollout done once the last old pod is told to stop, but that pod takes
    // queries for some seconds more. This command reruns with each edit, and waits for the pod to go.
    const dnsServer = serverOf(args.spec);
    const words = [dnsServer.name, configChecksum(dnsServer.config)];
    declareApiTask(
      `${dns}-handover`,
      { ...args, script: "cluster-services/dns/await-old-pods.sh", words },
      { parent: this, after: deployment },
    );
    this.registerOutputs();
  }
}
