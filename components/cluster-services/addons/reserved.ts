import { activeFeatures } from "../../engine/active-features.ts";
import type { Features } from "../../engine/feature.ts";
import { quote, type Spec } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";
import { shortName } from "./manifest.ts";

/** An add-on and Keelson would overwrite each other in such an object. */
export function isReserved(object: ApiObject, features: Features, spec: Spec): boolean {
  const patterns = activeFeatures(features, spec).flatMap(
    (each) => each.reservedObjects?.(spec) ?? [],
  );
  return new RegExp(`^(${patterns.join("|")})$`).test(`${object.kind} ${shortName(object)}`);
}

export const reservedFault = (object: ApiObject): string =>
  `holds ${object.kind} ${quote(shortName(object))}, a name that Keelson uses. Rename or remove it, or turn the built-in feature off; see docs/addons.md.`;
