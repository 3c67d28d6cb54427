// Which objects stay in the cluster when the stack file no longer declares them.
import { isMap } from "../../spec/index.ts";
import type { ApiObject } from "../drift/applied.ts";
import { except, fieldsOf, isReleased, type Owner, ownersOf } from "../drift/fields.ts";

/** Its value is `keep` or `delete`. It is on the object, so it outlasts the state. */
export const onRemoval = "keelson.io/on-removal";

export const groupOf = ({ apiVersion }: ApiObject): string =>
  apiVersion.includes("/") ? apiVersion.replace(/\/.*/, "") : "core";

export const kindOf = (object: ApiObject): string => `${groupOf(object)}/${object.kind}`;

export const isVolume = (object: ApiObject): boolean =>
  ["core/PersistentVolume", "core/PersistentVolumeClaim"].includes(kindOf(object));

export const isNamespace = (object: ApiObject): boolean => kindOf(object) === "core/Namespace";

export const isDefinition = (object: ApiObject): boolean =>
  kindOf(object) === "apiextensions.k8s.io/CustomResourceDefinition";

export function annotationOf({ metadata: { annotations } }: ApiObject, key: string): unknown {
  return isMap(annotations) ? annotations[key] : undefined;
}

export const isMarkedToStay = (object: ApiObject): boolean =>
  annotationOf(object, onRemoval) === "keep" ||
  annotationOf(object, "helm.sh/resource-policy") === "keep";

/** For an object that Keelson has applied, or is about to. */
export function isKept(object: ApiObject): boolean {
  if (isVolume(object) || isNamespace(object) || isDefinition(object)) return true;
  if (isMarkedToStay(object)) return true;
  return annotationOf(object, onRemoval) === undefined && hasEarlierMaker(object);
}

const isProvider = ({ manager, operation }: Owner): boolean =>
  operation === "Apply" && manager.startsWith("pulumi-kubernetes-");

/**
 * Without the annotation, only managedFields tell. A controller that writes to an object later
 * neither holds a field together with the provider, nor dates from the object's creation.
 */
function hasEarlierMaker(object: ApiObject): boolean {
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

/** Who wrote the annotation. A copy that someone made of an object has it from another hand. */
export function markerOf(live: ApiObject): Owner | undefined {
  const field = ["f:metadata", "f:annotations", `f:${onRemoval}`];
  return ownersOf(live).find(
    (owner) =>
      (isProvider(owner) || owner.manager.startsWith("keelson")) &&
      except([field], fieldsOf([owner])).length === 0,
  );
}

/** The field manager under which an earlier add-on applied the object. */
export function earlierManagerOf(live: ApiObject): string | undefined {
  const marker = markerOf(live);
  if (!marker || isProvider(marker)) return marker?.manager;
  // Keelson itself marked it. Of several providers, the others are users' patches.
  const sizeOf = (owner: Owner): number => fieldsOf([owner]).length;
  return ownersOf(live)
    .filter(isProvider)
    .toSorted((a, b) => sizeOf(b) - sizeOf(a))[0]?.manager;
}

/**
 * For an object that exists, although the state lacks it. `isReturning` says that the cluster may
 * hold objects of this stack's without the annotation, as after a restore.
 */
export function isKeptOnceAdopted(live: ApiObject, isReturning: boolean): boolean {
  const isOurs =
    markerOf(live) !== undefined ||
    isReleased(live) ||
    (isReturning && ownersOf(live).some(isProvider));
  return !isOurs || isKept(live);
}
