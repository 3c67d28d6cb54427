// The cluster's objects as the state had them when this run began, with their URNs.
import { type ApiObject, type Applied, appliedIn, isCluster } from "../drift/applied.ts";
import type { StateResource } from "../drift/applied.ts";
import { annotationOf, kindOf, onRemoval } from "./policy.ts";

export interface Stored extends Applied {
  readonly urn: string;
  /** The types from the cluster's down to its own. */
  readonly types: readonly string[];
}

export const chartType = "kubernetes:helm.sh/v4:Chart";

export const typesIn = (urn: string): string[] => urn.split("::")[2]?.split("$") ?? [];

export const isInAddon = (types: readonly string[]): boolean =>
  types.includes("keelson:index:Addon");

export function storedIn(state: readonly StateResource[], cluster: string): Stored[] {
  const clusters = state.filter(({ urn }) => isCluster(urn));
  return state.flatMap((resource) => {
    const { urn } = resource;
    const found = appliedIn([...clusters, resource], cluster);
    return found.map((applied) => ({ ...applied, urn, types: typesIn(urn) }));
  });
}

export function chartsIn(state: readonly StateResource[], cluster: string): string[] {
  const names = state.flatMap(({ urn }) => urn.split(`$${chartType}::`).slice(1));
  return names.filter((name) => name.startsWith(`${cluster}/`));
}

/** The state shows no options, but the annotation and `retainOnDelete` are written in one step. */
export const isRetained = ({ resource, declared }: Stored): boolean =>
  annotationOf(declared, onRemoval) === "keep" || resource.includes(":left-by-");

export const namespaceOf = ({ metadata }: ApiObject): string =>
  [metadata.namespace, "default"].find(Boolean) ?? "";

/** `served` is from the API, so it has a namespace just if its kind takes one. */
export function isSameObject(served: ApiObject, declared: ApiObject): boolean {
  const { name, namespace } = served.metadata;
  return (
    name === declared.metadata.name &&
    kindOf(served) === kindOf(declared) &&
    (namespace === undefined || namespace === namespaceOf(declared))
  );
}

export const qualifiedName = ({ metadata }: ApiObject): string =>
  [metadata.namespace, metadata.name].filter(Boolean).join("/");

export const describe = (object: ApiObject): string => `${object.kind} ${qualifiedName(object)}`;

/** As `deleteObjects` takes it. */
export const entryFor = (served: ApiObject): string => `${served.kind}/${qualifiedName(served)}`;
