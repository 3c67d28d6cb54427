// Tells whether two descriptions mean the same object.
import { type ApiObject, groupKindOf, groupOf, namespaceOf } from "../../workload/api-object.ts";

/** For an object as the API has it. The inventory is sorted by this key. */
export function keyOf(object: ApiObject): string {
  const { namespace = "", name } = object.metadata;
  return [groupOf(object), object.kind, namespace, name].join("/");
}

/**
 * The keys that a manifest may have in the API, of which its kind allows one. A manifest may leave
 * out the default namespace, or name one for a kind that has none.
 */
export function keysOf(manifest: ApiObject): string[] {
  return [namespaceOf(manifest), ""].map((namespace) =>
    keyOf({ ...manifest, metadata: { name: manifest.metadata.name, namespace } }),
  );
}

/** `live` is from the API, so it has a namespace only if its kind is namespaced. */
export function isSameObject(live: ApiObject, declared: ApiObject): boolean {
  const { name, namespace } = live.metadata;
  return (
    name === declared.metadata.name &&
    groupKindOf(live) === groupKindOf(declared) &&
    (namespace === undefined || namespace === namespaceOf(declared))
  );
}
