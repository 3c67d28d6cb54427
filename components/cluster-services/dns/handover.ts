import type { Resource } from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import type { Spec } from "../../spec/index.ts";
import { declareApiTask } from "../../workload/api-task.ts";
import { configChecksum } from "./deployment.ts";
import { serverOf } from "./render.ts";

/**
 * The provider calls a rollout done once the last old pod is told to stop, but that pod takes
 * queries for some seconds more. This command reruns with each edit, and outlasts the pod.
 */
export function declareHandover(
  name: string,
  { spec, hosts }: { spec: Spec; hosts: Hosts },
  options: { parent: Resource; dependsOn: Resource[] },
): Resource {
  const server = serverOf(spec);
  const words = [server.name, configChecksum(server)];
  return declareApiTask(
    name,
    { spec, hosts, script: "cluster-services/dns/await-old-pods.sh", words },
    options,
  );
}
