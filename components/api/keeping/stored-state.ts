// What a run knows of the objects before it changes any: the state, and a way to ask the API.
import * as pulumi from "@pulumi/pulumi";
import type { Send } from "../../cluster/api-request.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import type { StoredResource } from "../../engine/pulumi/stack-state.ts";
import { type Applied, appliedIn, storedKubeconfig } from "../drift/applied.ts";
import { connect } from "../drift/connect.ts";
import { readState } from "../drift/read-state.ts";
import { hasStoredState, type ObjectRepairsArgs } from "../drift/survey-cluster.ts";
import { Declarations } from "./declarations.ts";

export interface StoredStateArgs extends ObjectRepairsArgs {
  /** True during a restore, and in the run that follows an interrupted one. */
  readonly isRestoreOpen: () => Promise<boolean>;
}

export interface StoredState {
  readonly state: readonly StoredResource[];
  readonly stored: readonly Applied[];
  readonly declarations: Declarations;
  readonly isAsleep: boolean;
  readonly isRestoring: boolean;
  /** Whether the cluster may hold objects of this stack's that the state lacks. */
  readonly mayHaveUntracked: () => Promise<boolean>;
  /** Call once the provider exists. Gives undefined while hibernated, or in a preview without the API. */
  readonly connect: () => Promise<Send | undefined>;
}

export async function readStoredState(
  cluster: string,
  args: StoredStateArgs,
): Promise<StoredState> {
  const { kubeconfig, plan, isRestoreOpen } = args;
  const { facts, isAsleep, restoration } = await plan;
  const isPreview = pulumi.runtime.isDryRun();
  const isRestoring = restoration !== undefined;
  const current = await awaitOutput(kubeconfig);
  const hasState = isAsleep || hasStoredState(await plan, current);
  const state = hasState ? await readState() : [];
  const access = current ?? storedKubeconfig(state, cluster);

  const open = async (): Promise<Send | undefined> => {
    if (isAsleep || access === undefined) return undefined;
    const send = connect(access);
    if (!isPreview) return send;
    const answer = await send({ method: "GET", path: "/version" }).catch(() => undefined);
    return answer?.status === 200 ? send : undefined;
  };
  const isWaking = [...facts.values()].some(({ claim, sleep }) => claim && sleep !== "awake");
  const stored = appliedIn(state, cluster);
  let opened: Promise<Send | undefined> | undefined;
  return {
    state,
    stored,
    declarations: new Declarations(stored),
    isAsleep,
    isRestoring,
    mayHaveUntracked: async () => isRestoring || isWaking || (await isRestoreOpen()),
    connect: () => (opened ??= open()),
  };
}
