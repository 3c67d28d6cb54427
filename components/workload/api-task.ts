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

interface ApiTask {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** A script's path below `components/`. Its first argument is an admin's kubeconfig. */
  readonly script: string;
  readonly words: readonly string[];
}

/** Runs a script with kubectl on a control-plane host, and again whenever `words` change. */
export function declareApiTask(
  name: string,
  { spec, hosts, script, words }: ApiTask,
  { parent, dependsOn }: { parent: Resource; dependsOn: Resource[] },
): Resource {
  const node = firstControlPlaneNode(spec);
  const after = hosts.units([unitId(node, "kubectl")]).then((units) => [...units, ...dependsOn]);
  return declareGatedCommand(
    name,
    node,
    {
      connection: hosts.of(node).machine.connection,
      create: asRoot(node, "bash", "-s", `${paths.kubernetes}/admin.conf`, ...words),
      stdin: readScript(script),
      addPreviousOutputInEnv: false,
    },
    { parent, dependsOn: after },
  );
}
