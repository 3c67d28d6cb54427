import type { remote } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../spec/index.ts";
import type { Facts } from "./facts.ts";
import { declareGatedCommand } from "./gated-command.ts";
import type { Plan } from "./plan.ts";
import { withRunSettings } from "./pulumi-internals.ts";

/** Why a command must run although its inputs may be unchanged, if it must. */
export type Reason = (facts: Facts, plan: Plan) => string | undefined | Promise<string | undefined>;

/** When a command runs, besides when its inputs change. */
export interface Occasion {
  readonly reason: Reason;
  /** Without a reason it never runs, even if it is new or its inputs have changed. */
  readonly needsReason?: boolean;
  /** Other commands wait while the cluster hibernates. */
  readonly runsInSleep?: boolean;
}

const allInputs = ["connection", "create", "stdin", "triggers"];

/** A command that also runs when the survey finds its work undone, and not while its host is away. */
export function declareSurveyedCommand(
  name: string,
  {
    node,
    plan,
    reason,
    needsReason,
    runsInSleep,
  }: Occasion & { node: NodeSpec; plan: Promise<Plan> },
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
    const { deferred, isAsleep } = await plan;
    const hasReason = (await triggers).length > 0;
    if (deferred.has(node.name) || (isAsleep && !runsInSleep) || (needsReason && !hasReason)) {
      // A command that is not in the state yet has nothing to keep. Without a script it does not dial.
      return { props: { ...props, create: undefined }, opts: ignoring(allInputs) };
    }
    return hasReason ? undefined : { props, opts: ignoring(["triggers"]) };
  };
  return declareGatedCommand(
    name,
    node,
    // A failure quotes the output anyway, so logging it would show it twice.
    { ...inputs, triggers, logging: "none", addPreviousOutputInEnv: false },
    { ...options, transforms: [withRunSettings(followTheSurvey)] },
  );
}
