// Which objects stay in the cluster when the stack file no longer declares them.
import { annotationOf, type ApiObject, holdsData } from "../../workload/api-object.ts";
import { except, fieldsOf, isReleased, type Owner, ownersOf } from "../drift/fields.ts";

/** An annotation, so that it outlasts the state. Its value is `keep` or `delete`. */
export const onRemoval = "keelson.io/on-removal";

export const hasKeepAnnotation = (object: ApiObject): boolean =>
  annotationOf(object, onRemoval) === "keep" ||
  annotationOf(object, "helm.sh/resource-policy") === "keep";

/** For an object that Keelson has applied, or is about to. */
export function isKept(object: ApiObject): boolean {
  if (holdsData(object) || hasKeepAnnotation(object)) return true;
  return annotationOf(object, onRemoval) === undefined && wasCreatedByOthers(object);
}

const isProvider = ({ manager, operation }: Owner): boolean =>
  operation === "Apply" && manager.startsWith("pulumi-kubernetes-");

/**
 * Without the annotation, only managedFields tell. A controller that writes to an object later
 * neither holds a field together with the provider, nor dates from the object's creation.
 */
function wasCreatedByOthers(object: ApiObject): boolean {
  const providers = fieldsOf(ownersOf(object).filter(isProvider));
  return ownersOf(object).some((owner) => {
    if (isProvider(owner) || owner.subresource || owner.manager.startsWith("keelson")) return false;
    // Two writers of one list share the keys of its items.
    const fields = fieldsOf([owner]).filter((field) => !field.some((it) => it.startsWith("k:")));
    return (
      except(fields, providers).length < fields.length ||
      fields.some((field) => field.length === 2 && field[1] === ".") ||
      owner.manager === "before-first-apply" ||
      (/^(kubectl|helm)/.test(owner.manager) && owner.time === object.metadata.creationTimestamp)
    );
  });
}

/** The annotation's owner, if Pulumi or Keelson. In a user's copy of an object, another manager owns it. */
function annotationOwner(live: ApiObject): Owner | undefined {
  const field = ["f:metadata", "f:annotations", `f:${onRemoval}`];
  return ownersOf(live).find(
    (owner) =>
      (isProvider(owner) || owner.manager.startsWith("keelson")) &&
      except([field], fieldsOf([owner])).length === 0,
  );
}

/** The field manager under which an earlier add-on applied the object. */
export function earlierManagerOf(live: ApiObject): string | undefined {
  const marker = annotationOwner(live);
  if (!marker || isProvider(marker)) return marker?.manager;
  // Keelson itself wrote the annotation. Of several providers, the others are users' patches.
  const sizeOf = (owner: Owner): number => fieldsOf([owner]).length;
  return ownersOf(live)
    .filter(isProvider)
    .toSorted((a, b) => sizeOf(b) - sizeOf(a))[0]?.manager;
}

/**
 * For an object that exists, although the state lacks it. With `mayHaveUntracked`, the cluster may
 * hold objects of this stack's without the annotation, as after a restore.
 */
export function isKeptOnceAdopted(live: ApiObject, mayHaveUntracked: boolean): boolean {
  const isFromStack =
    annotationOwner(live) !== undefined ||
    isReleased(live) ||
    (mayHaveUntracked && ownersOf(live).some(isProvider));
  return !isFromStack || isKept(live);
}
