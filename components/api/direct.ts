import type { Output, ProviderResource } from "@pulumi/pulumi";
import type { Send } from "../cluster/api-request.ts";
import { awaitOutput } from "../engine/pulumi/internals.ts";
import { connect } from "./drift/connect.ts";
import { readState } from "./drift/read-state.ts";

/** For a feature that calls the API itself. */
export interface DirectAccess {
  readonly provider: ProviderResource;
  readonly connect: () => Promise<Send | undefined>;
  readonly readState: typeof readState;
}

export function directAccess(provider: ProviderResource, kubeconfig: Output<string>): DirectAccess {
  const connectIfKnown = async (): Promise<Send | undefined> => {
    const text = await awaitOutput(kubeconfig);
    return text === undefined ? undefined : connect(text);
  };
  return { provider, connect: connectIfKnown, readState };
}
