import { remote } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../spec/index.ts";
import type { Facts } from "./facts.ts";
import type { Plan } from "./plan.ts";

/** Why a command must run although its inputs may be unchanged, if it must. */
export type Reason = (facts: Facts, plan: Plan) => string | undefined | Promise<string | undefined>;

const allInputs = ["connection", "create", "stdin", "triggers"];

/** A command that also runs when the survey finds its work undone, and not while its host is away. */
export function declareSurveyedCommand(
  name: string,
  { node, plan, reason }: { node: NodeSpec; plan: Promise<Plan>; reason: Reason },
  inputs: remote.CommandArgs,
  options: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const triggers = plan.then(async (plan) => {
    const host = plan.facts.get(node.name);
    const text = host && (await reason(host, plan));
    // The time makes it differ from the trigger of an earlier repair.
    return text === undefined ? [] : [`${text} (seen ${plan.surveyedAt.toISOString()})`];
  });
  const followTheSurvey: pulumi.ResourceTransform = async ({ props, opts }) => {
    const ignoring = (keys: string[]): pulumi.ResourceOptions => ({
      ...opts,
      ignoreChanges: [...(opts.ignoreChanges ?? []), ...keys],
    });
    if ((await plan).deferred.has(node.name)) {
      // A command that is not in the state yet has nothing to keep. Without a script it does not dial.
      return { props: { ...props, create: undefined }, opts: ignoring(allInputs) };
    }
    return (await triggers).length > 0 ? undefined : { props, opts: ignoring(["triggers"]) };
  };
  return new remote.Command(
    name,
    // A failure quotes the output anyway, so logging it would show it twice.
    { ...inputs, triggers, logging: "none", addPreviousOutputInEnv: false },
    { ...options, transforms: [followTheSurvey] },
  );
}
