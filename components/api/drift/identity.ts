// Tells whether two descriptions mean the same object.
import type { ApiObject } from "./applied.ts";

export const groupOf = ({ apiVersion }: ApiObject): string => apiVersion.replace(/\/?[^/]*$/, "");

/** For an object as the API has it. */
export function keyOf(object: ApiObject): string {
  const { namespace = "", name } = object.metadata;
  return [groupOf(object), object.kind, namespace, name].join("/");
}

/**
 * The keys that a manifest may have in the API, of which its kind allows one. A manifest may leave
 * out the default namespace, or name one for a kind that has none.
 */
export function keysOf(manifest: ApiObject): string[] {
  const { name, namespace } = manifest.metadata;
  const written = [namespace, "default"].find(Boolean) ?? "";
  return [written, ""].map((each) => keyOf({ ...manifest, metadata: { name, namespace: each } }));
}

export function titleOf({ kind, metadata }: ApiObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join("/")}`;
}
