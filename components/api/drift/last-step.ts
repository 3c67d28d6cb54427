// What follows the last API object of a run: the pruning after a restore, and the inventory.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { reportingRefusals } from "../../engine/pulumi/transform-refusal.ts";
import { ApiError } from "./client.ts";
import type { Reconciler } from "./reconciler.ts";
import { earlierObjectsName, type Survey } from "./survey-cluster.ts";

export interface LastStepArgs {
  readonly survey: Promise<Survey>;
  readonly after: Promise<pulumi.Resource[]>;
  /** Every object and chart that the program has constructed so far. It grows. */
  readonly objects: readonly pulumi.Resource[];
  /** False in a refresh, a destroy and under --target, which must change no object. */
  readonly mayChange: () => Promise<boolean>;
}

/**
 * Its input is written once: the objects that the state held then. They stand in for the inventory
 * in the snapshots of earlier releases. Its transform does the work, when its dependencies are done.
 */
export function declareLastStep(
  cluster: string,
  { survey, after, objects, mayChange }: LastStepArgs,
  parent: pulumi.Resource,
): pulumi.Resource {
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    const { reconciler, isEarlierUnstored } = await survey;
    if (reconciler && !pulumi.runtime.isDryRun()) {
      // An object that `after` leaves out must not pass for one that is no longer declared.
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
    if (!(error instanceof ApiError)) throw error;
    const text = `The inventory of the API objects was not updated, since ${error.message}. The next pulumi up tries again.`;
    return pulumi.log.warn(text, reporter);
  });
}

async function finishRestore(reconciler: Reconciler, reporter: pulumi.Resource): Promise<void> {
  const { deleted, unfinished, unclaimed, faults } = await reconciler
    .prune()
    .catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      throw refusal(`The restore is not finished, since ${error.message}. Run pulumi up again.`);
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
