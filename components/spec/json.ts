export type JsonValue = string | number | boolean | null | readonly JsonValue[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: JsonValue;
}

export type Path = readonly PropertyKey[];

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function asObject(value: JsonValue | undefined): JsonObject {
  return isMap(value) ? value : {};
}

/** By code unit: an order that followed the locale would differ between operators. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function sortedMap<T>(entries: Iterable<readonly [string, T]>): Record<string, T> {
  return Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
}

/** Merges maps deeply. Lists replace, and null removes a key. */
export function mergeConfig(base: JsonObject, override: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(override)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isMap(value) ? mergeConfig(asObject(merged.get(key)), value) : value);
  }
  return Object.fromEntries(merged);
}

/** Joins two overrides into one. Nulls stay, since they have yet to remove a default. */
export function combineOverrides(first: JsonObject, second: JsonObject): JsonObject {
  const merged = new Map(Object.entries(first));
  for (const [key, value] of Object.entries(second)) {
    merged.set(key, isMap(value) ? combineOverrides(asObject(merged.get(key)), value) : value);
  }
  return sortedMap(merged);
}

export function sortKeys(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isMap(value)) return value;
  return sortedMap(Object.entries(value).map(([key, item]) => [key, sortKeys(item)] as const));
}

/** The map or list that the text spells in JSON. Anything else stays as it is. */
export function fromJsonText(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Every value in a document with its path, parents first. */
export function* walk(value: unknown, path: Path = []): Generator<[Path, unknown]> {
  yield [path, value];
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* walk(item, [...path, index]);
  } else if (isMap(value)) {
    for (const [key, item] of Object.entries(value)) yield* walk(item, [...path, key]);
  }
}

/** Undefined if the path leads through something that is not a map. */
export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (isMap(value) && Object.hasOwn(value, key) ? value[String(key)] : undefined),
    root,
  );
}

export function mapValues<Key extends string, From, To>(
  record: Readonly<Record<Key, From>>,
  convert: (value: From, key: Key) => To,
): Record<Key, To> {
  const keys = Object.keys(record) as Key[];
  return Object.fromEntries(keys.map((key) => [key, convert(record[key], key)])) as Record<Key, To>;
}
