// Looks objects up in the cluster.
import * as pulumi from "@pulumi/pulumi";
import type { Send } from "../../cluster/api-request.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { isNamedBy, type ObjectName } from "../../spec/index.ts";
import { type ApiObject, describe } from "../../workload/api-object.ts";
import { ApiError, Client, NoAnswer, reasonOf, Rejection } from "../drift/client.ts";
import { retrying } from "../drift/retries.ts";

/** Retries while an API server restarts. `task` starts the sentence that reports a failure. */
export function retryOrRefuse<Result>(
  task: string,
  send: Send,
  action: (client: Client) => Promise<Result>,
): Promise<Result> {
  const policy = { attempts: 6, delay: 1000, statuses: [429] };
  return retrying(send, action, policy).catch((error: unknown) => {
    throw refusal(`${task} failed, since ${reasonOf(error)}. Correct that, and run it again.`);
  });
}

function ignoreUnserved(error: unknown): undefined {
  if (error instanceof ApiError && !(error instanceof Rejection || error instanceof NoAnswer))
    return undefined;
  throw error;
}

export function findLive(object: ApiObject, send: Send): Promise<ApiObject | undefined> {
  const find = (client: Client): Promise<ApiObject | undefined> =>
    client.get(object).catch(ignoreUnserved);
  // A preview ignores errors, since the `up` may bring the API back.
  if (pulumi.runtime.isDryRun()) return find(new Client(send)).catch(() => undefined);
  return retryOrRefuse(`Looking for ${describe(object)}`, send, find);
}

interface Groups {
  readonly groups: readonly { readonly versions: readonly { readonly groupVersion: string }[] }[];
}

/** The objects of that kind and name, in every API group. */
export function findNamed(named: ObjectName, send: Send): Promise<ApiObject[]> {
  const { kind, name, namespace } = named;
  const metadata = { name, ...(namespace !== undefined && { namespace }) };
  // An aggregated API answers 503 while its add-on is down.
  const ignoreUnavailable = (error: unknown): undefined => {
    if (!(error instanceof Rejection && error.status === 503)) ignoreUnserved(error);
  };
  return retryOrRefuse(`Looking for ${named.text}`, send, async (client) => {
    const answer = await send({ method: "GET", path: "/apis" });
    if (answer.status !== 200) throw new Rejection(answer);
    const versions = (JSON.parse(answer.text) as Groups).groups.flatMap((group) => group.versions);
    const found = await Promise.all(
      ["v1", ...versions.map(({ groupVersion }) => groupVersion)].map((apiVersion) =>
        client.get({ apiVersion, kind, metadata }).catch(ignoreUnavailable),
      ),
    );
    const matching = found.flatMap((live) => (live && isNamedBy(named, live) ? [live] : []));
    return [...new Map(matching.map((live) => [live.metadata.uid, live])).values()];
  });
}
