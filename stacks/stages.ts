// Declares the features that are on, and says what each stage waits for.
import type { ComponentResourceOptions, Resource } from "@pulumi/pulumi";
import type { Addons } from "../components/cluster-services/addons/index.ts";
import { activeFeatures } from "../components/engine/active-features.ts";
import type { Stage, Wiring } from "../components/engine/feature.ts";
import { declareFeature } from "../components/engine/feature-component.ts";

type SharedWiring = Omit<Wiring, "options" | "after">;

export function declareStage(
  stage: Stage,
  wiring: SharedWiring,
  options: ComponentResourceOptions,
  after: Promise<Resource[]> = Promise.resolve([]),
): Resource[] {
  return activeFeatures(wiring.hosts.features, wiring.spec)
    .filter((feature) => (feature.stage ?? "hosts") === stage)
    .flatMap((feature) => declareFeature(feature, { ...wiring, options, after }));
}

/**
 * What goes into the cluster once its API is up: what pods need, Keelson's pods, then users'.
 * Returns what stands for all of it.
 */
export async function declareServices(
  wiring: SharedWiring,
  addons: Addons,
  inCluster: ComponentResourceOptions,
): Promise<Resource[]> {
  const podSupport = declareStage("pod-support", wiring, inCluster);
  const dependsOn = addons.declareEarly(podSupport).then((early) => [...podSupport, ...early]);
  const builtIn = [
    ...declareStage("pods", wiring, { ...inCluster, dependsOn }, dependsOn),
    ...declareStage("objects", wiring, inCluster),
  ];
  const declared = await Promise.all([dependsOn, addons.declareRest(builtIn)]);
  return [...declared.flat(), ...builtIn, wiring.adminAccess];
}

/** What keeps a cluster going, and what the stack file asks to be done to it once `objects` are. */
export function declareOperations(
  wiring: SharedWiring,
  objects: Promise<Resource[]>,
  parent: Resource,
): void {
  const others = [
    ...declareStage("upkeep", wiring, { parent }),
    ...declareStage("after-objects", wiring, { parent }, objects),
  ];
  const allElse = objects.then((all) => [...all, ...others]);
  declareStage("last", wiring, { parent }, allElse);
}
