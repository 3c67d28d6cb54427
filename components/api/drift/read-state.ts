import { readStackState, type StoredResource } from "../../engine/pulumi/stack-state.ts";
import { isApiAccessStash, isCluster, isKeelsonProvider, isKubernetesObject } from "./applied.ts";

const isHooks = (urn: string): boolean => urn.includes("$keelson:index:ChartHooks$");
const wanted = [isCluster, isKeelsonProvider, isKubernetesObject, isApiAccessStash, isHooks];

/** The clusters with their providers and Stashes, and all API objects. The stack must have a state. */
export function readState(): Promise<StoredResource[]> {
  return readStackState((urn) => wanted.some((is) => is(urn)));
}
