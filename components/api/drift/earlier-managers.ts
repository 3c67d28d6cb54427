// The provider gives each resource a random field manager. So in a snapshot, an object may belong to
// a manager that the state no longer has, whose fields would conflict with the stack's or stay behind.
import type { ApiObject } from "../../workload/api-object.ts";
import { isKept } from "../keeping/policy.ts";
import { type Client, isImmutable } from "./client.ts";
import { applyOwner, fieldsOf, isReleased, type Owner, ownersOf, placeholder } from "./fields.ts";
import { treeOf, valueAt } from "./fields.ts";
import { untilGone } from "./retries.ts";

const isApplied = ({ operation, subresource }: Owner): boolean =>
  operation === "Apply" && subresource === undefined;

export const pulumiOwners = (live: ApiObject): Owner[] =>
  ownersOf(live).filter((owner) => isApplied(owner) && /^pulumi-kubernetes-/.test(owner.manager));

export const pulumiManagers = (live: ApiObject): string[] =>
  pulumiOwners(live).map(({ manager }) => manager);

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

/** Gives the fields of `earlier` to `successor`, whose next apply then removes those that it does not list. */
export async function transferFields(
  live: ApiObject,
  earlier: string,
  successor: string,
  client: Client,
): Promise<void> {
  const isEither = (owner: Owner): boolean =>
    isApplied(owner) && [earlier, successor].includes(owner.manager);
  const both = ownersOf(live).filter(isEither);
  const joined = { ...both[0], manager: successor, fieldsV1: treeOf(fieldsOf(both)) };
  const others = ownersOf(live).filter((owner) => !isEither(owner));
  await client.setOwners(live, placeholder, [joined, ...others]);
}

/**
 * For an object that the provider is about to create, under a manager not yet known. Applies the
 * manifest's values, since equal values never conflict, and removes `earlier` from managedFields.
 */
export async function releaseFields(
  manifest: ApiObject,
  earlier: string | undefined,
  client: Client,
): Promise<void> {
  const manager = earlier ?? placeholder;
  const live = await client.apply(manifest, manager);
  const others = ownersOf(live).filter(
    (owner) => !isApplied(owner) || ![manager, placeholder].includes(owner.manager),
  );
  const unsetField = ["f:metadata", "f:annotations", "f:keelson.io/restoring"];
  await client.setOwners(live, placeholder, [
    applyOwner(placeholder, live, [unsetField]),
    ...others,
  ]);
}

/** Call once the provider has created the object. */
export async function dropPlaceholder(live: ApiObject, client: Client): Promise<void> {
  const others = ownersOf(live).filter(({ manager }) => manager !== placeholder);
  // An empty list would change nothing.
  if (isReleased(live))
    await client.setOwners(live, placeholder, others.length > 0 ? others : [{}]);
}

/** Deletes an object that cannot become the manifest in place, as Pulumi did after the snapshot. Returns whether it did. */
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
    if (!isImmutable(error) || isKept(live)) throw error;
  }
  await client.delete(live);
  await untilGone(live, client);
  return true;
}
