// Reads and edits metadata.managedFields, where the API server notes who wrote each field.
import { isDeepStrictEqual } from "node:util";
import { isMap, type JsonObject } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";

/** Steps as managedFields has them: f:FIELD, k:KEYS or v:VALUE of a list's item, or "." for itself. */
export type Field = readonly string[];

export interface Owner extends JsonObject {
  readonly manager: string;
  readonly operation: string;
  readonly fieldsV1: JsonObject;
}

export const ownersOf = ({ metadata }: ApiObject): readonly Owner[] =>
  (metadata.managedFields ?? []) as readonly Owner[];

/** A field manager that owns one unset field. Without any owner, the next apply would invent one for all fields. */
export const placeholder = "keelson-restore";

/** A restore has taken the object from its earlier manager, and its run has yet to end. */
export const isReleased = (live: ApiObject): boolean =>
  ownersOf(live).some(({ manager }) => manager === placeholder);

export const fieldsOf = (owners: readonly Owner[]): Field[] =>
  owners.flatMap(({ fieldsV1 }) => leavesOf(fieldsV1));

function leavesOf(tree: unknown): Field[] {
  return Object.entries(isMap(tree) ? tree : {}).flatMap(([step, below]) => {
    const rest = leavesOf(below);
    return rest.length > 0 ? rest.map((field) => [step, ...field]) : [[step]];
  });
}

export function treeOf(fields: readonly Field[]): JsonObject {
  const branches = Map.groupBy(
    fields.filter((field) => field.length > 0),
    ([step = ""]) => step,
  );
  return Object.fromEntries(
    [...branches].map(([step, same]) => [step, treeOf(same.map((field) => field.slice(1)))]),
  );
}

/** The entry of managedFields that a server-side apply of `fields` would leave. */
export const applyOwner = (manager: string, live: ApiObject, fields: readonly Field[]): Owner => ({
  manager,
  operation: "Apply",
  apiVersion: live.apiVersion,
  fieldsType: "FieldsV1",
  fieldsV1: treeOf(fields),
});

export function except(fields: readonly Field[], others: readonly Field[]): Field[] {
  const known = new Set(others.map((field) => field.join("\n")));
  return fields.filter((field) => !known.has(field.join("\n")));
}

function placeOf(parent: unknown, step: string): string | number {
  const text = step.slice(2);
  if (step.startsWith("f:") || !Array.isArray(parent)) return text;
  const wanted: unknown = JSON.parse(text);
  if (!step.startsWith("k:")) return parent.findIndex((item) => isDeepStrictEqual(item, wanted));
  // A manifest may leave a key to its default, such as a port's protocol.
  const keys = Object.entries(wanted as JsonObject);
  return parent.findIndex(
    (item) => isMap(item) && keys.every(([key, value]) => (item[key] ?? value) === value),
  );
}

/** For ".", only whether the map or item is there. */
export function valueAt(value: unknown, [step, ...rest]: Field): unknown {
  if (step === undefined || value === undefined) return value;
  if (step === ".") return true;
  if (typeof value !== "object" || value === null) return undefined;
  return valueAt(Reflect.get(value, placeOf(value, step)), rest);
}

export const differsAt = (field: Field, one: unknown, other: unknown): boolean =>
  !isDeepStrictEqual(valueAt(one, field), valueAt(other, field));

export function withoutFields(object: ApiObject, fields: readonly Field[]): ApiObject {
  const copy = structuredClone(object);
  for (const field of fields) {
    const parent = valueAt(copy, field.slice(0, -1));
    if (isMap(parent)) Reflect.deleteProperty(parent, placeOf(parent, field.at(-1) ?? ""));
  }
  return copy;
}

/** Leaves out the keys of lists' items, which are values and so may be secret. */
export const describeField = (field: Field): string =>
  field
    .filter((step) => step !== ".")
    .map((step) => (step.startsWith("f:") ? `.${step.slice(2)}` : "[]"))
    .join("")
    .slice(1);
