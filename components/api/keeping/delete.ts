import { setTimeout as sleep } from "node:timers/promises";
import type { Send } from "../../cluster/api-request.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import type { ApiObject } from "../drift/applied.ts";
import { Client } from "../drift/client.ts";
import { findLive, insisting } from "./live.ts";
import { isDefinition, isKept, isNamespace } from "./policy.ts";
import { describe, type Stored } from "./stored.ts";

const timeoutMilliseconds = 600_000;

/**
 * Pulumi deletes what is `leaving` after the program has ended, so its pods still hold their claims,
 * and the last step here cannot wait. What has finalizers goes first, while its controller runs.
 */
export async function deleteInOrder(
  doomed: readonly ApiObject[],
  leaving: readonly Stored[],
  send: Send,
): Promise<void> {
  const namespaces = doomed.filter(isNamespace).map(({ metadata }) => metadata.name);
  const inside = leaving
    .map(({ accepted }) => accepted)
    .filter((object) => namespaces.includes(object.metadata.namespace ?? "") && !isKept(object));
  const live = await Promise.all(inside.map((object) => findLive(object, send)));
  const finalized = live.flatMap((object) => (object?.metadata.finalizers ? [object] : []));

  const first = [...finalized, ...doomed.filter(isDefinition)];
  await Promise.all(first.map((object) => remove(object, send)));
  await Promise.all(first.map((object) => untilGone(object, send)));
  const rest = doomed.filter((object) => !isDefinition(object));
  await Promise.all(rest.map((object) => remove(object, send)));
}

async function remove(object: ApiObject, send: Send): Promise<void> {
  await insisting(`Deleting ${describe(object)}`, () => new Client(send).delete(object));
}

async function untilGone(object: ApiObject, send: Send): Promise<void> {
  const deadline = Date.now() + timeoutMilliseconds;
  while ((await findLive(object, send))?.metadata.uid === object.metadata.uid) {
    if (Date.now() > deadline) {
      throw refusal(
        `${describe(object)} is still being deleted after ten minutes. Look at its finalizers, or those of its objects, and run pulumi up again.`,
      );
    }
    await sleep(500);
  }
}
