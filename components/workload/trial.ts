import { type CustomResourceOptions, mergeOptions, type Resource } from "@pulumi/pulumi";
import { isFounded } from "../cluster/founding.ts";
import { restorationOf } from "../cluster/restoration.ts";
import { declareSurveyedCommand, type RunCondition } from "../engine/unit/surveyed-command.ts";
import { type AdminArgs, firstControlPlaneNode, kubectlReady } from "./api-task.ts";

interface Trial extends AdminArgs {
  /** The folder below the hosts' `bin` that has the script `trial.sh`. */
  readonly feature: string;
  /** Public, plain values for the script. It runs again whenever they change. */
  readonly request: object;
}

/**
 * Has a control-plane host try a change to a feature's pods, and put them back if they got worse.
 * Returns what the feature's objects must wait for. After a failure the state so still has the old
 * inputs of all of them, and reverting the edit leaves nothing to do.
 */
export function declareTrial(
  name: string,
  { spec, hosts, adminAccess, feature, request }: Trial,
  { parent, dependsOn }: CustomResourceOptions,
): Promise<Resource[]> {
  const node = firstControlPlaneNode(spec);
  const host = hosts.of(node);
  const reason: RunCondition["reason"] = ({ has }) =>
    has.has(`unfinished-trial/${feature}`)
      ? { code: "restart", text: `a change to ${feature} was left unfinished` }
      : undefined;
  const tools = kubectlReady({ spec, hosts, adminAccess });
  const command = declareSurveyedCommand(
    `${name}-${feature}-trial`,
    { node, plan: hosts.plan, reason },
    {
      connection: host.machine.connection,
      create: host.command("workload/receive-trial.sh", feature, `${feature}/trial.sh`),
      stdin: JSON.stringify(request),
    },
    mergeOptions({ parent, dependsOn }, { dependsOn: tools }),
  );
  // A new cluster has no pods to protect, and need not wait for the command to find that out.
  return hosts.plan.then(({ facts }) =>
    facts.size === 0 || isFounded(facts) || restorationOf(spec, facts) ? [command] : [],
  );
}
