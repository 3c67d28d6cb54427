import type { NodeSpec, Spec } from "../../spec/index.ts";
import { activeUnits } from "../active-features.ts";
import type { Features } from "../feature.ts";
import { type FactsByNode, isDown, isUnknown } from "../survey/facts.ts";
import { installerFor } from "../unit/installer.ts";
import { type UnitId, unitId } from "./unit-id.ts";

/** What a Unit's command carries. */
export interface Delivery {
  readonly digest: string;
  /** Also set where a preview does not know the new credentials yet. */
  readonly hasNewCredentials: boolean;
}

/** What the order of a run depends on. */
export interface OrderInputs {
  readonly features: Features;
  readonly spec: Spec;
  readonly facts: FactsByNode;
  /** Whether it may be running, so that it must not restart out of turn. */
  readonly isUp: (node: NodeSpec, unit: string) => boolean;
  /** Whether its health check gave no verdict. */
  readonly isUnknown: (node: NodeSpec, unit: string) => boolean;
  /** Undefined if the Unit stays as it is. Nodes that take the same change get the same text. */
  readonly changeOf: (node: NodeSpec, unit: string) => string | undefined;
  /** Whether its scripts are replaced by those of another release. */
  readonly changesRelease: (node: NodeSpec) => boolean;
}

export function orderInputsOf(
  features: Features,
  spec: Spec,
  facts: FactsByNode,
  deliveries: ReadonlyMap<UnitId, Delivery> = new Map(),
): OrderInputs {
  const variants = new Map(activeUnits(features, spec).map(({ name, variant }) => [name, variant]));
  const hasOtherRelease = (node: NodeSpec): boolean => {
    const host = facts.get(node.name);
    const { digest } = installerFor(features, node);
    return host?.units.has("scripts") === true && host.release !== digest;
  };
  const mayChangeRelease = facts.size === 0 || spec.nodes.some(hasOtherRelease);

  return {
    features,
    spec,
    facts,
    // A host that was not surveyed counts as healthy, which gives the careful order.
    isUp: ({ name }, unit) => {
      const host = facts.get(name);
      return host === undefined || !isDown(host, unit);
    },
    isUnknown: ({ name }, unit) => {
      const host = facts.get(name);
      return host !== undefined && isUnknown(host, unit);
    },
    changeOf: (node, unit) => {
      const [host, delivery] = [facts.get(node.name), deliveries.get(unitId(node, unit))];
      if (!host || !delivery) return undefined;
      const hasNewFiles = host.units.get(unit)?.digest !== delivery.digest;
      if (!hasNewFiles && !delivery.hasNewCredentials) return undefined;
      // Digests cannot be compared between nodes, since files hold the node's name and address.
      const variant = hasNewFiles && (variants.get(unit)?.(spec, node, host) ?? []);
      return JSON.stringify([delivery.hasNewCredentials, variant]);
    },
    changesRelease: (node) => (facts.has(node.name) ? hasOtherRelease(node) : mayChangeRelease),
  };
}
