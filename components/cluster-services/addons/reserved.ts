import { activeFeatures } from "../../engine/active-features.ts";
import type { Features } from "../../engine/feature.ts";
import { quote, type Spec } from "../../spec/index.ts";
import { type KubernetesObject, qualifiedName } from "./manifest.ts";

/** An add-on and Keelson would overwrite each other in such an object. */
export function isReserved(object: KubernetesObject, features: Features, spec: Spec): boolean {
  const patterns = activeFeatures(features, spec).flatMap(
    (each) => each.reservedObjects?.(spec) ?? [],
  );
  return new RegExp(`^(${patterns.join("|")})$`).test(`${object.kind} ${qualifiedName(object)}`);
}

export const reservedFault = (object: KubernetesObject): string =>
  `holds ${object.kind} ${quote(qualifiedName(object))}, a name that Keelson uses. Rename or remove it, or turn the built-in feature off; see docs/addons.md.`;
