// Finds the parts of an object that its renderings with stand-ins do not have.
import { isMap } from "../../../spec/index.ts";

export type Path = readonly string[];

/** The provider adds it after it has rendered a chart. */
export const addedByProvider = "pulumi.com/skipAwait";

/** Pulumi spells a CRD's extensions in two ways. */
export const childOf = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null
    ? (Reflect.get(value, key) ?? Reflect.get(value, key.replaceAll("_", "-")) ?? undefined)
    : undefined;

const entriesOf = (value: object): [string, unknown][] =>
  Object.entries(value).filter(
    ([key, item]) => item !== null && item !== undefined && key !== addedByProvider,
  );

/** The smallest parts that the provider can hide. Without any `others`, all of it differs. */
export function differences(value: unknown, others: readonly unknown[]): Path[] {
  const whole = [[]];
  if (typeof value !== "object" || value === null) {
    return others.length > 0 && others.every((other) => other === value) ? [] : whole;
  }
  const entries = entriesOf(value);
  const othersAt = (key: string): unknown[] => others.map((other) => childOf(other, key));
  // A key may be made of a secret too.
  const hasOwnKey = ([key]: [string, unknown]): boolean =>
    others.length === 0 || othersAt(key).includes(undefined);
  if (entries.some(hasOwnKey)) return whole;
  const paths = entries.flatMap(([key, item]) =>
    differences(item, othersAt(key)).map((path) => [key, ...path]),
  );
  // The provider looks into no list, and in a map of this kind only at the data.
  const isOpaque = !isMap(value) || value.kind === "Secret";
  return isOpaque && paths.length > 0 ? whole : paths;
}

/** The provider needs the rest in the clear, to know which object this is. */
export function differencesOfObject(
  object: Record<string, unknown>,
  others: readonly unknown[],
): Path[] {
  const within = (map: unknown, maps: readonly unknown[], open: string[]): Path[] =>
    entriesOf(isMap(map) ? map : {})
      .filter(([key]) => !open.includes(key))
      .flatMap(([key, item]) => {
        const theirs = maps.map((other) => childOf(other, key));
        return differences(item, theirs).map((path) => [key, ...path]);
      });
  const metadata = others.map((other) => childOf(other, "metadata"));
  return [
    ...within(object, others, ["apiVersion", "kind", "metadata"]),
    ...within(object.metadata, metadata, ["name", "namespace"]).map((at) => ["metadata", ...at]),
  ];
}
