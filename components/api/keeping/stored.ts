// What the state, as this run found it, says about add-ons' objects and charts.
import type { StoredResource } from "../../engine/pulumi/stack-state.ts";
import { annotationOf, type ApiObject, qualifiedName } from "../../workload/api-object.ts";
import type { Applied } from "../drift/applied.ts";
import { onRemoval } from "./policy.ts";

export const chartType = "kubernetes:helm.sh/v4:Chart";

export const isInAddon = (types: readonly string[]): boolean =>
  types.includes("keelson:index:Addon");

export function chartsIn(state: readonly StoredResource[], cluster: string): string[] {
  const names = state.flatMap(({ urn }) => urn.split(`$${chartType}::`).slice(1));
  return names.filter((name) => name.startsWith(`${cluster}/`));
}

/** The state shows no options, but the annotation and `retainOnDelete` are written in one step. */
export const isRetained = ({ resource, declared }: Applied): boolean =>
  annotationOf(declared, onRemoval) === "keep" || resource.includes(":left-by-");

/** As `deleteObjects` takes it. */
export const entryFor = (live: ApiObject): string => `${live.kind}/${qualifiedName(live)}`;
