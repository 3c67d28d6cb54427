import type { Resource } from "@pulumi/pulumi";
import type { Hosts } from "../engine/hosts.ts";
import { unitId } from "../engine/rollout/unit-id.ts";
import { declareGatedCommand } from "../engine/ssh/gated-command.ts";
import { asRoot, readScript } from "../engine/unit/scripts.ts";
import { controlPlaneNodes, type NodeSpec, type Spec } from "../spec/index.ts";
import { paths } from "../spec/paths.ts";

export function firstControlPlaneNode(spec: Spec): NodeSpec {
  const [node] = controlPlaneNodes(spec);
  if (!node) throw new Error("The cluster has no control-plane node.");
  return node;
}

export interface AdminArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** What gives the hosts' admin.conf its rights. */
  readonly adminAccess: Resource;
}

/** What kubectl needs on the first control-plane host. */
export async function kubectlReady({ spec, hosts, adminAccess }: AdminArgs): Promise<Resource[]> {
  return [...(await hosts.units([unitId(firstControlPlaneNode(spec), "kubectl")])), adminAccess];
}

/** Runs a script below `components/` with an admin's kubeconfig and `words`, and again whenever those change. */
export function declareApiTask(
  name: string,
  { script, words, ...args }: AdminArgs & { script: string; words: readonly string[] },
  { parent, after }: { parent: Resource; after: Resource },
): void {
  const node = firstControlPlaneNode(args.spec);
  const { connection } = args.hosts.of(node).machine;
  const create = asRoot(node, "bash", "-s", `${paths.kubernetes}/admin.conf`, ...words);
  const dependsOn = kubectlReady(args).then((tools) => [...tools, after]);
  declareGatedCommand(
    name,
    node,
    { connection, create, stdin: readScript(script) },
    { parent, dependsOn },
  );
}
