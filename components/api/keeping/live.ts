// Looks objects up in the cluster.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Send } from "../../cluster/api-request.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { isNamedBy, type ObjectName } from "../../spec/index.ts";
import type { ApiObject } from "../drift/applied.ts";
import { ApiError, Client, NoAnswer, Rejection } from "../drift/client.ts";
import { describe } from "./stored.ts";

const attempts = 6;

/** Tries again while an API server restarts. `task` starts the sentence that reports a failure. */
export async function insisting<T>(task: string, call: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const status = error instanceof Rejection ? error.status : 0;
      const mayPass = error instanceof NoAnswer || status === 429 || status >= 500;
      if (!mayPass || attempt === attempts) {
        throw refusal(`${task} failed, since ${error.message}. Correct that, and run it again.`);
      }
      await sleep(1000 * attempt);
    }
  }
}

function unlessUnserved(error: unknown): undefined {
  if (error instanceof ApiError && !(error instanceof Rejection || error instanceof NoAnswer))
    return undefined;
  throw error;
}

export function findLive(object: ApiObject, send: Send): Promise<ApiObject | undefined> {
  const find = (): Promise<ApiObject | undefined> =>
    new Client(send).get(object).catch(unlessUnserved);
  // What a preview cannot see, its run may yet bring back.
  if (pulumi.runtime.isDryRun()) return find().catch(() => undefined);
  return insisting(`Looking for ${describe(object)}`, find);
}

interface Groups {
  readonly groups: readonly { readonly versions: readonly { readonly groupVersion: string }[] }[];
}

/** The objects of that kind and name, in every API group. */
export function findNamed(named: ObjectName, send: Send): Promise<ApiObject[]> {
  const { kind, name, namespace } = named;
  const metadata = { name, ...(namespace !== undefined && { namespace }) };
  // An aggregated API is away while its add-on is.
  const unlessAway = (error: unknown): undefined => {
    if (!(error instanceof Rejection && error.status === 503)) unlessUnserved(error);
  };
  return insisting(`Looking for ${named.text}`, async () => {
    const answer = await send({ method: "GET", path: "/apis" });
    if (answer.status !== 200) throw new Rejection(answer);
    const versions = (JSON.parse(answer.text) as Groups).groups.flatMap((group) => group.versions);
    const client = new Client(send);
    const found = await Promise.all(
      ["v1", ...versions.map(({ groupVersion }) => groupVersion)].map((apiVersion) =>
        client.get({ apiVersion, kind, metadata }).catch(unlessAway),
      ),
    );
    const matching = found.flatMap((live) => (live && isNamedBy(named, live) ? [live] : []));
    return [...new Map(matching.map((live) => [live.metadata.uid, live])).values()];
  });
}
