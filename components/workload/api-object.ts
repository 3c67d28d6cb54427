// What identifies a Kubernetes object, for every feature that reads or declares one.
import { isMap, type JsonObject, valueAt } from "../spec/index.ts";

export interface ApiObject extends JsonObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: JsonObject & { readonly name: string; readonly namespace?: string };
}

/** May lack a name: a hook can have `generateName` instead, and a list has neither. */
export interface PartialObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name?: string;
    readonly generateName?: string;
    readonly namespace?: string;
    readonly annotations?: unknown;
  };
}

/** Empty for the core group. */
export const groupOf = ({ apiVersion }: PartialObject): string =>
  apiVersion.replace(/\/?[^/]*$/, "");

/** GROUP/KIND, with "core" for the core group. */
export const groupKindOf = (object: PartialObject): string =>
  `${groupOf(object) || "core"}/${object.kind}`;

/** Charts write an empty namespace for the default. */
export const namespaceOf = ({ metadata }: PartialObject): string =>
  [metadata.namespace].find(Boolean) ?? "default";

export function qualifiedName({ metadata }: PartialObject): string {
  const { namespace, name, generateName = "" } = metadata;
  return `${namespace ? `${namespace}/` : ""}${name ?? `${generateName}*`}`;
}

export const describe = (object: PartialObject): string =>
  `${object.kind} ${qualifiedName(object)}`;

export function annotationOf({ metadata: { annotations } }: PartialObject, key: string): unknown {
  return isMap(annotations) ? annotations[key] : undefined;
}

export const isCrd = (object: PartialObject): boolean =>
  groupKindOf(object) === "apiextensions.k8s.io/CustomResourceDefinition";

export const isNamespace = (object: PartialObject): boolean =>
  groupKindOf(object) === "core/Namespace";

export const isVolume = (object: PartialObject): boolean =>
  ["core/PersistentVolume", "core/PersistentVolumeClaim"].includes(groupKindOf(object));

/** Deleting such an object deletes users' data. */
export const holdsData = (object: PartialObject): boolean =>
  isCrd(object) || isNamespace(object) || isVolume(object);

export const isTerminating = (live: ApiObject): boolean => "deletionTimestamp" in live.metadata;

export function withoutNamespace(object: ApiObject): ApiObject {
  const metadata = { ...object.metadata };
  delete metadata.namespace;
  return { ...object, metadata };
}

/** The object's condition of this type, if it is true. */
export function conditionOf(live: unknown, type: string): { reason?: string } | undefined {
  const all = (valueAt(live, ["status", "conditions"]) ?? []) as Record<string, string>[];
  return all.find((each) => each.type === type && each.status === "True");
}
