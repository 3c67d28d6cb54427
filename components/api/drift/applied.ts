// The objects that Keelson has applied, as the stack's state holds them.
import type { StoredResource } from "../../engine/pulumi/stack-state.ts";
import { isMap, type JsonObject } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";

export interface Applied {
  readonly urn: string;
  /** The types in the URN, from the cluster's down to the object's. */
  readonly types: readonly string[];
  /** The name of its Pulumi resource. */
  readonly resource: string;
  /** The provider's field manager, which differs for each object. */
  readonly manager: string;
  /** What the provider last sent. */
  readonly declared: ApiObject;
  /** What the API returned for `declared`. */
  readonly accepted: ApiObject;
  /** Where `declared` has secrets, as the keys that lead there. */
  readonly secretPaths?: readonly (readonly string[])[];
}

const clusterType = "keelson:index:Cluster";
const signature = "4dabf18193072939515e22adb298388d";

const typeIn = (urn: string): string => urn.split("::")[2] ?? "";
export const typesIn = (urn: string): string[] => typeIn(urn).split("$");
const nameIn = (urn: string): string => urn.split("::").slice(3).join("::");

/** Users' objects may have the cluster for a parent, but none of its components. */
const isKeelsonObject = (urn: string): boolean =>
  /keelson:index:Cluster\$keelson:.*\$kubernetes:/.test(typeIn(urn));

export const isKubernetesObject = (urn: string): boolean =>
  /(^|\$)kubernetes:[^$]*$/.test(typeIn(urn));

/** The objects that users' own code declares, as through `cluster.provider`, with their field managers. */
export function foreignIn(resources: readonly StoredResource[]): [ApiObject, string | undefined][] {
  return resources.flatMap(({ urn, outputs }) => {
    const state = isKubernetesObject(urn) && !isKeelsonObject(urn) ? plain(outputs) : undefined;
    if (!isApiObject(state)) return [];
    return [[state, typeof state.__fieldManager === "string" ? state.__fieldManager : undefined]];
  });
}

export const isApiAccessStash = (urn: string): boolean =>
  urn.includes("$keelson:index:ApiAccess$pulumi:index:Stash::");

/** Undefined if the state does not have that Stash. */
export function stashedIn(resources: readonly StoredResource[], name: string): unknown {
  const stash = resources.find(({ urn }) => isApiAccessStash(urn) && nameIn(urn) === name);
  const state = plain(stash?.outputs);
  return isMap(state) ? state.input : undefined;
}

export const isCluster = (urn: string): boolean => typesIn(urn).at(-1) === clusterType;

export const isKeelsonProvider = (urn: string): boolean =>
  urn.includes("$keelson:index:ApiAccess$pulumi:providers:kubernetes::");

/** The objects of one cluster, or of all the stack's clusters. */
export function appliedIn(resources: readonly StoredResource[], cluster?: string): Applied[] {
  const clusters = resources
    .filter(({ urn }) => isCluster(urn))
    .map(({ urn }) => nameIn(urn))
    .sort((a, b) => b.length - a.length);
  return resources.flatMap(({ urn, outputs }) => {
    if (!isKeelsonObject(urn)) return [];
    const resource = nameIn(urn);
    const owner = clusters.find((name) => ["-", ":"].some((to) => resource.startsWith(name + to)));
    const state = plain(outputs);
    if (!isMap(state) || (cluster !== undefined && owner !== cluster)) return [];
    const { __inputs: declared, __fieldManager: manager } = state;
    if (!isApiObject(declared) || !isApiObject(state) || typeof manager !== "string") return [];
    const accepted = Object.fromEntries(
      Object.entries(state).filter(([key]) => !key.startsWith("__")),
    ) as ApiObject;
    const secretPaths = secretPathsIn(isMap(outputs) ? outputs.__inputs : undefined);
    const secrets = secretPaths.length > 0 && { secretPaths };
    const types = typesIn(urn);
    return [{ urn, types, resource, manager, declared: sendable(declared), accepted, ...secrets }];
  });
}

export function storedKubeconfig(
  resources: readonly StoredResource[],
  cluster: string,
): string | undefined {
  const provider = resources.find(({ urn }) => isKeelsonProvider(urn) && nameIn(urn) === cluster);
  const state = plain(provider?.outputs);
  return isMap(state) && typeof state.kubeconfig === "string" ? state.kubeconfig : undefined;
}

export function isApiObject(value: unknown): value is ApiObject {
  const { apiVersion, kind, metadata } = isMap(value) ? value : {};
  return isMap(metadata) && [apiVersion, kind, metadata.name].every((it) => typeof it === "string");
}

export const holdsSecret = (value: unknown): boolean => JSON.stringify(value).includes(signature);

function secretPathsIn(value: unknown): string[][] {
  if (!isMap(value)) return [];
  if (signature in value) return [[]];
  return Object.entries(value).flatMap(([key, item]) =>
    secretPathsIn(item).map((path) => [key, ...path]),
  );
}

/** Undoes Pulumi's marks on secrets and its spelling of CRDs' extensions. The provider drops nulls. */
export function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!isMap(value)) return value;
  if (signature in value) return plain(value.value);
  const entries = Object.entries<unknown>(value)
    .map(([key, item]) => [key.replace(/^x_kubernetes_\w+$/, dashed), plain(item)] as const)
    .filter(([, item]) => item !== null && item !== undefined);
  return Object.fromEntries(entries);
}

const dashed = (key: string): string => key.replaceAll("_", "-");

const serverSetMetadata = [
  "creationTimestamp",
  "generation",
  "managedFields",
  "resourceVersion",
  "uid",
];

/** Drops the fields that the server sets, and moves a Secret's `stringData` into `data`. */
export function sendable(object: ApiObject): ApiObject {
  const without = (map: JsonObject, keys: string[]): JsonObject =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
  const metadata = without(object.metadata, serverSetMetadata);
  const { apiVersion, kind, data, stringData } = object;
  if (apiVersion !== "v1" || kind !== "Secret" || !isMap(stringData)) {
    return { ...without(object, ["status"]), metadata } as ApiObject;
  }
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(typeof text === "string" ? text : JSON.stringify(text)).toString("base64"),
  ]);
  const all = { ...(isMap(data) && data), ...Object.fromEntries(encoded) } as JsonObject;
  return { ...without(object, ["stringData"]), metadata, data: all } as unknown as ApiObject;
}
