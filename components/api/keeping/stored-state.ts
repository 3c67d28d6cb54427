// What a run knows of the objects before it changes any: the state, and a way to ask the API.
import * as pulumi from "@pulumi/pulumi";
import type { Send } from "../../cluster/api-request.ts";
import type { RunState } from "../../cluster/run-state.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { type StateResource, storedKubeconfig } from "../drift/applied.ts";
import { connect } from "../drift/connect.ts";
import { readState } from "../drift/read-state.ts";
import { type Stored, storedIn } from "./stored.ts";

export interface StoredStateArgs {
  readonly kubeconfig: pulumi.Output<string>;
  readonly plan: Promise<RunState>;
  /** Also in the run that follows an interrupted restore. */
  readonly isRestoreOpen: () => Promise<boolean>;
}

export interface StoredState {
  readonly state: readonly StateResource[];
  readonly stored: readonly Stored[];
  readonly isAsleep: boolean;
  readonly isRestoring: boolean;
  /** Whether the cluster may hold objects of this stack's that the state lacks. */
  readonly isReturning: () => Promise<boolean>;
  /** For use once the provider exists. It gives nothing in sleep, or to a preview without the API. */
  readonly reach: () => Promise<Send | undefined>;
}

export async function readStoredState(
  cluster: string,
  args: StoredStateArgs,
): Promise<StoredState> {
  const { kubeconfig, plan, isRestoreOpen } = args;
  const { facts, isAsleep, isFounded, restoration } = await plan;
  const isPreview = pulumi.runtime.isDryRun();
  const isRestoring = restoration !== undefined;
  const current = await awaitOutput(kubeconfig);
  // A preview knows the kubeconfig only if the state holds its certificate.
  const hasState = isFounded || isAsleep || (isPreview ? current !== undefined : isRestoring);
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
  let opened: Promise<Send | undefined> | undefined;
  return {
    state,
    stored: storedIn(state, cluster),
    isAsleep,
    isRestoring,
    isReturning: async () => isRestoring || isWaking || (await isRestoreOpen()),
    reach: () => (opened ??= open()),
  };
}
