// What a node gets, from the spec alone.
import type { NodeSpec, Spec } from "../../spec/index.ts";
import { activeFeatures, activeUnits } from "../active-features.ts";
import type { Features, Secret, UnitFile } from "../feature.ts";
import { isIn } from "./command-types.ts";
import type { HostFile, UnitDefinition } from "./file-set.ts";

/** With the settings that a Unit has because it has credentials. */
export function withCredentialSettings(
  features: Features,
  spec: Spec,
  unit: UnitDefinition,
): UnitDefinition {
  const added = activeFeatures(features, spec).flatMap(({ credentialSettings }) =>
    Object.entries(credentialSettings?.(spec) ?? {}),
  );
  return { ...unit, settings: { ...unit.settings, ...Object.fromEntries(added) } };
}

export function unitsOf(features: Features, spec: Spec, node: NodeSpec): UnitDefinition[] {
  const withCredentials = new Set(credentialFilesOf(features, spec, node).map(({ unit }) => unit));
  return activeUnits(features, spec)
    .filter(({ nodes }) => isIn(nodes, spec, node))
    .map(({ render }) => render(spec, node, features))
    .map((unit) =>
      withCredentials.has(unit.name) ? withCredentialSettings(features, spec, unit) : unit,
    );
}

/** The files that come with its scripts. */
export function settingsOf(features: Features, spec: Spec, node: NodeSpec): HostFile[] {
  return activeFeatures(features, spec).flatMap(({ files }) => files?.(spec, node, features) ?? []);
}

export function secretsOf(features: Features, spec: Spec): Secret[] {
  return activeFeatures(features, spec).flatMap(({ secrets }) => secrets?.(spec) ?? []);
}

/** The files whose content is in the stack's state or its secrets. */
export function credentialFilesOf(features: Features, spec: Spec, node: NodeSpec): UnitFile[] {
  const fromState = activeFeatures(features, spec).flatMap(
    ({ stateFiles }) => stateFiles?.(spec, node) ?? [],
  );
  const secret = secretsOf(features, spec).flatMap(({ files }) => files);
  return [...fromState, ...secret.filter(({ unit }) => hasUnit(features, spec, node, unit))];
}

export function hasUnit(features: Features, spec: Spec, node: NodeSpec, unit: string): boolean {
  const type = activeUnits(features, spec).find(({ name }) => name === unit);
  return type !== undefined && isIn(type.nodes, spec, node);
}
