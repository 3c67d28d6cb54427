import type { ResourceTransform } from "@pulumi/pulumi";
import type { Features } from "../../engine/feature.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { reportingRefusals } from "../../engine/pulumi/transform-refusal.ts";
import type { Spec } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";
import { isReserved, reservedFault } from "./reserved.ts";
import { strayNamespaceRemover } from "./scope.ts";

/** A chart's objects are known only once the provider has rendered it. */
export function refusingReserved(addon: string, features: Features, spec: Spec): ResourceTransform {
  const removeStrayNamespace = strayNamespaceRemover([]);
  return reportingRefusals(({ custom, props }) => {
    if (!custom) return undefined;
    const object = removeStrayNamespace(props as ApiObject);
    if (isReserved(object, features, spec))
      throw refusal(`addons.${addon}.chart: ${reservedFault(object)}`);
    return undefined;
  });
}
