// What follows the last API object of a run: the pruning after a restore, and the inventory.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { reportingRefusals } from "../../engine/pulumi/transform-refusal.ts";
import { reasonOf } from "./client.ts";
import type { Reconciler } from "./reconciler.ts";
import { earlierObjectsName, type ObjectRepairsArgs, type Survey } from "./survey-cluster.ts";

interface LastStepArgs {
  readonly survey: Promise<Survey>;
  readonly after: Promise<pulumi.Resource[]>;
  readonly objects: ObjectRepairsArgs["objects"];
  /** False in a refresh, a destroy and under --target, which must change no object. */
  readonly mayChange: () => Promise<boolean>;
}

/**
 * The Stash's input is written once, with the objects then in the state, and replaces the inventory
 * that snapshots of earlier releases lack. Its transform does the work, after its dependencies.
 */
export function declareLastStep(
  cluster: string,
  { survey, after, objects, mayChange }: LastStepArgs,
  parent: pulumi.Resource,
): pulumi.Resource {
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    const { reconciler, isEarlierUnstored } = await survey;
    if (reconciler && !pulumi.runtime.isDryRun()) {
      // An object that `after` leaves out must not be mistaken for one that is no longer declared.
      for (const object of objects) await awaitOutput(object.urn);
      if (!reconciler.isRestoreOpen) await record(reconciler, parent);
      else if (await mayChange()) await finishRestore(reconciler, parent);
    }
    return isEarlierUnstored ? undefined : { props, opts: { ...opts, ignoreChanges: ["input"] } };
  };
  return new pulumi.Stash(
    earlierObjectsName(cluster),
    { input: survey.then(({ earlier: objects }) => (objects ? { objects } : {})) },
    { parent, dependsOn: after, transforms: [reportingRefusals(transform)] },
  );
}

/** A failure would keep Pulumi from its deletions, which may be of the webhook that is in the way. */
async function record(reconciler: Reconciler, reporter: pulumi.Resource): Promise<void> {
  await reconciler.record().catch((error: unknown) => {
    const text = `The inventory of the API objects was not updated, since ${reasonOf(error)}. The next pulumi up tries again.`;
    return pulumi.log.warn(text, reporter);
  });
}

async function finishRestore(reconciler: Reconciler, reporter: pulumi.Resource): Promise<void> {
  const { deleted, unfinished, unclaimed, faults } = await reconciler
    .prune()
    .catch((error: unknown) => {
      throw refusal(`The restore is not finished, since ${reasonOf(error)}. Run pulumi up again.`);
    });
  for (const [log, lead, titles] of [
    [
      pulumi.log.info,
      "The snapshot had these, and the stack no longer declares them, so they were deleted:",
      deleted,
    ],
    [
      pulumi.log.warn,
      "The snapshot had these, and their deletion waits for their finalizers:",
      unfinished,
    ],
    [
      pulumi.log.warn,
      "The snapshot does not say which Pulumi program made these. Delete any that grants access that you have taken away:",
      unclaimed,
    ],
  ] as const) {
    if (titles.length > 0) await log([lead, ...titles.toSorted()].join("\n"), reporter);
  }
  if (faults.length > 0) {
    const lead =
      "The snapshot had these, and the stack no longer declares them. Delete them with kubectl, or correct the cause, and run pulumi up again:";
    throw refusal([lead, ...faults].join("\n"));
  }
  await record(reconciler, reporter);
}
