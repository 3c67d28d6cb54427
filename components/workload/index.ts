import { apps, core, networking, policy, rbac } from "@pulumi/kubernetes";
import { type CustomResourceOptions, mergeOptions, type Resource } from "@pulumi/pulumi";
import type { Hosts } from "../engine/hosts.ts";
import type { ServingCertificate } from "../engine/unit/credentials.ts";
import type { Spec } from "../spec/index.ts";
import { renderTrial } from "./deployment.ts";
import { renderNetworkPolicies } from "./network-policies.ts";
import { renderWorkload, type WorkloadObjects } from "./render.ts";
import { declareTrial } from "./trial.ts";
import type { Workload } from "./workload.ts";

export { tlsOf } from "./certificate.ts";

/** For a component whose pods API servers call. */
export interface ServerArgs {
  readonly spec: Spec;
  readonly certificate: ServingCertificate;
  /** With `hosts` and `adminAccess`, a change is tried first, and goes back if it fails. */
  readonly hosts?: Hosts;
  /** What gives the hosts' admin.conf its rights. */
  readonly adminAccess?: Resource;
}

interface WorkloadsArgs extends Omit<ServerArgs, "certificate"> {
  readonly feature: string;
  readonly workloads: readonly Workload[];
}

/** Declares a feature's workloads and their NetworkPolicies, and returns the Deployments. */
export function declareWorkloads(
  name: string,
  { spec, feature, workloads, hosts, adminAccess }: WorkloadsArgs,
  opts: CustomResourceOptions,
): Resource[] {
  const policies = [...renderNetworkPolicies(spec, feature, workloads)].map(
    ([traffic, args]) =>
      new networking.v1.NetworkPolicy(`${name}-${feature}-${traffic}`, args, opts),
  );
  const parts = workloads.map((workload) => {
    const [prefix, objects] = [`${name}-${workload.name}`, renderWorkload(spec, workload)];
    return {
      prefix,
      objects,
      needs: [...policies, ...declarePrerequisites(prefix, objects, opts)],
    };
  });
  const allNeeds = mergeOptions(opts, { dependsOn: parts.flatMap(({ needs }) => needs) });
  const request = renderTrial(spec, workloads);
  const trial =
    hosts && adminAccess
      ? declareTrial(name, { spec, hosts, adminAccess, feature, request }, allNeeds)
      : [];
  const tried = mergeOptions(opts, { dependsOn: trial });
  return parts.map(({ prefix, objects: { deployment, disruptionBudget }, needs }) => {
    if (disruptionBudget) new policy.v1.PodDisruptionBudget(prefix, disruptionBudget, tried);
    return new apps.v1.Deployment(prefix, deployment, mergeOptions(tried, { dependsOn: needs }));
  });
}

/** What a workload's pods need before they start. */
function declarePrerequisites(
  name: string,
  objects: WorkloadObjects,
  opts: CustomResourceOptions,
): Resource[] {
  const after = (...dependsOn: Resource[]): CustomResourceOptions =>
    mergeOptions(opts, { dependsOn });
  const { endpoint } = objects;

  const clusterRole = new rbac.v1.ClusterRole(name, objects.clusterRole, opts);
  const role = new rbac.v1.Role(name, objects.role, opts);
  const needs: Resource[] = [
    new core.v1.ServiceAccount(name, objects.serviceAccount, opts),
    new rbac.v1.ClusterRoleBinding(name, objects.clusterBinding, after(clusterRole)),
    new rbac.v1.RoleBinding(name, objects.binding, after(role)),
  ];
  if (endpoint) {
    needs.push(new core.v1.Service(name, endpoint.service, opts));
    needs.push(new core.v1.Secret(name, endpoint.secret, opts));
  }
  return needs;
}
