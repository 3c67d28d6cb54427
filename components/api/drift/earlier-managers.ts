// The provider gives each resource a random field manager. So in a snapshot, an object may belong to
// one that the state no longer has. Its fields would conflict with the stack's, or outlast them.
import { isKept } from "../keeping/policy.ts";
import type { ApiObject } from "./applied.ts";
import { type Client, Rejection } from "./client.ts";
import {
  fieldsOf,
  isReleased,
  type Owner,
  ownersOf,
  placeholder,
  treeOf,
  valueAt,
} from "./fields.ts";
import { untilGone } from "./retries.ts";

const isApplied = ({ operation, subresource }: Owner): boolean =>
  operation === "Apply" && subresource === undefined;

export const pulumiOwners = (live: ApiObject): Owner[] =>
  ownersOf(live).filter((owner) => isApplied(owner) && /^pulumi-kubernetes-/.test(owner.manager));

/** The manager that wrote the manifest, as opposed to one that patched a few of its fields. */
export function likeliestManager(
  live: ApiObject,
  manifest: ApiObject,
  excluded: ReadonlySet<string>,
): string | undefined {
  const scores = pulumiOwners(live)
    .filter(({ manager }) => !excluded.has(manager))
    .map((owner) => {
      const fields = fieldsOf([owner]);
      const shared = fields.filter((field) => valueAt(manifest, field) !== undefined).length;
      return { manager: owner.manager, shared, all: fields.length };
    });
  return scores.sort((a, b) => b.shared - a.shared || b.all - a.all)[0]?.manager;
}

/** Gives the fields of `earlier` to `heir`, whose next apply then removes those that it does not list. */
export async function handOver(
  live: ApiObject,
  earlier: string,
  heir: string,
  client: Client,
): Promise<void> {
  const isEither = (owner: Owner): boolean =>
    isApplied(owner) && [earlier, heir].includes(owner.manager);
  const both = ownersOf(live).filter(isEither);
  const joined = { ...both[0], manager: heir, fieldsV1: treeOf(fieldsOf(both)) };
  await setOwners(live, [joined, ...ownersOf(live).filter((owner) => !isEither(owner))], client);
}

/**
 * For an object that the provider is about to create, under a manager that nobody knows yet. It gets
 * the manifest's values, since equal values never conflict, and `earlier` lets go of them.
 */
export async function release(
  manifest: ApiObject,
  earlier: string | undefined,
  client: Client,
): Promise<void> {
  const manager = earlier ?? placeholder;
  const live = await client.apply(manifest, manager);
  const others = ownersOf(live).filter(
    (owner) => !isApplied(owner) || ![manager, placeholder].includes(owner.manager),
  );
  const standIn = {
    manager: placeholder,
    operation: "Apply",
    apiVersion: live.apiVersion,
    fieldsType: "FieldsV1",
    fieldsV1: treeOf([["f:metadata", "f:annotations", "f:keelson.io/restoring"]]),
  };
  await setOwners(live, [standIn, ...others], client);
}

/** Once the provider has created the object. */
export async function dropPlaceholder(live: ApiObject, client: Client): Promise<void> {
  const others = ownersOf(live).filter(({ manager }) => manager !== placeholder);
  // An empty list would change nothing.
  if (isReleased(live)) await setOwners(live, others.length > 0 ? others : [{}], client);
}

async function setOwners(live: ApiObject, managedFields: object[], client: Client): Promise<void> {
  const { resourceVersion } = live.metadata;
  await client.merge(live, placeholder, { metadata: { resourceVersion, managedFields } });
}

const notInPlace =
  /immutable|cannot change roleRef|may not change once set|updates to .* forbidden/i;

/** Deletes an object that cannot become the manifest in place, as Pulumi did after the snapshot. Says whether it did. */
export async function deleteIfImmutable(
  live: ApiObject,
  manifest: ApiObject,
  manager: string | undefined,
  client: Client,
): Promise<boolean> {
  try {
    await client.apply(manifest, manager ?? placeholder, true);
    return false;
  } catch (error) {
    const isImmutable = error instanceof Rejection && notInPlace.test(error.explanation);
    if (!isImmutable || isKept(live)) throw error;
  }
  await client.delete(live);
  await untilGone(live, client);
  return true;
}
