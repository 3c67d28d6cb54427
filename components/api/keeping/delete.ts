import { poll, type Send } from "../../cluster/api-request.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { type ApiObject, describe, isCrd, isNamespace } from "../../workload/api-object.ts";
import type { Applied } from "../drift/applied.ts";
import { findLive, retryOrRefuse } from "./live.ts";
import { isKept } from "./policy.ts";

/**
 * Pulumi deletes what is `leaving` after the program has ended, so its pods still hold their PVCs,
 * and the last deletions here cannot be awaited. Objects with finalizers go first, while controllers run.
 */
export async function deleteInOrder(
  toDelete: readonly ApiObject[],
  leaving: readonly Applied[],
  send: Send,
): Promise<void> {
  const namespaces = toDelete.filter(isNamespace).map(({ metadata }) => metadata.name);
  const inside = leaving
    .map(({ accepted }) => accepted)
    .filter((object) => namespaces.includes(object.metadata.namespace ?? "") && !isKept(object));
  const live = await Promise.all(inside.map((object) => findLive(object, send)));
  const withFinalizers = live.flatMap((object) => (object?.metadata.finalizers ? [object] : []));

  const first = [...withFinalizers, ...toDelete.filter(isCrd)];
  await Promise.all(first.map((object) => remove(object, send)));
  await Promise.all(first.map((object) => untilGone(object, send)));
  const rest = toDelete.filter((object) => !isCrd(object));
  await Promise.all(rest.map((object) => remove(object, send)));
}

async function remove(object: ApiObject, send: Send): Promise<void> {
  await retryOrRefuse(`Deleting ${describe(object)}`, send, (client) => client.delete(object));
}

async function untilGone(object: ApiObject, send: Send): Promise<void> {
  const isGone = async (): Promise<boolean> =>
    (await findLive(object, send))?.metadata.uid !== object.metadata.uid;
  if (await poll(600, isGone)) return;
  throw refusal(
    `${describe(object)} is still being deleted after ten minutes. Look at its finalizers, or those of its objects, and run pulumi up again.`,
  );
}
