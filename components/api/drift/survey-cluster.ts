// Reads the state and the inventory, and compares the cluster's objects with them.
import * as pulumi from "@pulumi/pulumi";
import type { Send } from "../../cluster/api-request.ts";
import type { RunState } from "../../cluster/run-state.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { isMap } from "../../spec/index.ts";
import { appliedIn, foreignIn, stashedIn, type StateResource } from "./applied.ts";
import { storedKubeconfig } from "./applied.ts";
import { ApiError } from "./client.ts";
import { connect } from "./connect.ts";
import { describeDrift, describeUnknown } from "./describe.ts";
import { entries, type Entry, entryOf, Inventory } from "./inventory.ts";
import { retrying } from "./retries.ts";
import { readState } from "./read-state.ts";
import { Reconciler } from "./reconciler.ts";
import { type Finding, surveyObjects } from "./survey.ts";

export interface ObjectRepairsArgs {
  readonly kubeconfig: pulumi.Output<string>;
  readonly plan: Promise<RunState>;
  /** The stack file's `restore.requestedAt`. */
  readonly restoreRequest?: string | undefined;
  /** Once it exists, the API is up. */
  readonly provider: pulumi.Resource;
}

export interface Survey {
  readonly findings: readonly Finding[];
  readonly send?: Send;
  /** Missing unless both the state and the inventory could be read. */
  readonly reconciler?: Reconciler | undefined;
  /** What the Stash of earlier objects is created with. Missing if the state was not looked at. */
  readonly earlier?: readonly Entry[];
  /** That Stash has no list yet, as after a first run in sleep. */
  readonly isEarlierUnstored?: boolean;
}

export const earlierObjectsName = (cluster: string): string => `${cluster}/earlier-objects`;

export async function surveyCluster(
  cluster: string,
  { kubeconfig, plan, provider, restoreRequest }: ObjectRepairsArgs,
  reporter: pulumi.Resource,
): Promise<Survey> {
  const { facts, isAsleep, isFounded, restoration } = await plan;
  if (isAsleep) return { findings: [] };
  const isPreview = pulumi.runtime.isDryRun();
  const current = await awaitOutput(kubeconfig);
  // A preview knows the kubeconfig only if the state holds its certificate.
  const hasState = isFounded || (isPreview ? current !== undefined : restoration !== undefined);
  const state = hasState ? await readOrWarn(restoration !== undefined && !isPreview, reporter) : [];
  if (state === undefined) return { findings: [] };
  const objects = appliedIn(state, cluster);
  const stash = stashedIn(state, earlierObjectsName(cluster));
  const stored = entries.safeParse(isMap(stash) && stash.objects).data;
  const earlier = stored ?? objects.map(({ accepted, manager }) => entryOf(accepted, manager));
  const ofState = { earlier, isEarlierUnstored: hasState && !stored };
  // The preview of a renewal does not know the new certificate.
  const access = current ?? storedKubeconfig(state, cluster);
  const hasNothingToShow = isPreview && objects.length === 0 && !isFounded;
  if (access === undefined || hasNothingToShow) return { findings: [], ...ofState };

  // This run may yet bring the API back, or restore a snapshot.
  if (!isPreview) await awaitOutput(provider.urn);
  const send = connect(access);
  const findings = await surveyObjects(objects, send);
  // A preview that reached no host has said so already.
  const unchecked = facts.size > 0 ? describeUnknown(findings) : [];
  for (const text of unchecked) await pulumi.log.warn(`The ${text}.`, reporter);
  const lines = findings.flatMap(({ drift }) => (drift ? [`${describeDrift(drift)}.`] : []));
  if (lines.length > 0) {
    await pulumi.log.info(["Drift, which pulumi up repairs:", ...lines].join("\n"), reporter);
  }

  const isRestoring = restoration !== undefined;
  const restores = [
    ...[...facts.values()].flatMap((host) => host.restores),
    ...(isRestoring && restoreRequest !== undefined ? [restoreRequest] : []),
  ];
  const inventory = await readInventory(send, isRestoring, reporter);
  const foreign = foreignIn(state).map(([object, manager]) => entryOf(object, manager));
  const known = { findings, foreign, earlier, restores };
  const reconciler = inventory && new Reconciler(inventory, known, send, isRestoring);
  return { findings, send, reconciler, ...ofState };
}

async function readOrWarn(
  isRestoring: boolean,
  reporter: pulumi.Resource,
): Promise<StateResource[] | undefined> {
  return readState().catch(async (error: unknown) => {
    const cause = error instanceof Error ? error.message : String(error);
    if (isRestoring)
      throw refusal(
        `The state could not be read: ${cause}\nRun pulumi up again to finish the restore.`,
      );
    const text = `The drift of the API objects was not checked, since the state could not be read: ${cause}`;
    await pulumi.log.warn(text, reporter);
    return undefined;
  });
}

async function readInventory(
  send: Send,
  isRestoring: boolean,
  reporter: pulumi.Resource,
): Promise<Inventory | undefined> {
  const isPreview = pulumi.runtime.isDryRun();
  const read = async (): Promise<Inventory> => {
    // This request gives up soon if the API is away.
    await send({ method: "GET", path: "/version" });
    return Inventory.read(send);
  };
  try {
    return await (isRestoring && !isPreview ? retrying(read) : read());
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (isPreview) return undefined;
    const text = `The inventory of the API objects could not be read, since ${error.message}.`;
    if (isRestoring) throw refusal(`${text} Run pulumi up again to finish the restore.`);
    await pulumi.log.warn(`${text} The next pulumi up brings it up to date.`, reporter);
    return undefined;
  }
}
