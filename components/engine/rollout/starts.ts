// Whatever is absent or down starts ahead of the roll: on all hosts at once, and bottom up on each.
import type { NodeSpec } from "../../spec/index.ts";
import { activeFeatures, activeUnits } from "../active-features.ts";
import { isIn, nodesIn, type UnitType } from "../unit/command-types.ts";
import { chain, type Rollout, type Turn } from "./rollout.ts";
import { unitId, unitIds } from "./unit-id.ts";

/** On one host, each Unit needs all the layers before its own. */
function layersOf(
  units: readonly UnitType[],
  below: readonly (string | undefined)[],
): UnitType[][] {
  const layer = units.filter(({ start }) => start && below.includes(start.after));
  const names = layer.map(({ name }) => name);
  return layer.length > 0 ? [layer, ...layersOf(units, names)] : [];
}

export function orderStarts(rollout: Rollout): void {
  const { features, spec, facts, order, isUp, isUnknown } = rollout;
  const units = activeUnits(features, spec);
  const layers = layersOf(units, [undefined]);
  const downEverywhere = new Map(
    units.map(({ name, nodes }) => {
      const down = nodesIn(nodes, spec).filter((node) => !isUp(node, name));
      return [name, unitIds(down, name)];
    }),
  );
  let previousRoll: Turn = [];
  let previousUnknown: Turn = [];

  for (const node of spec.nodes) {
    const below = [...chain(rollout, [], firstSteps(rollout, node))];
    const isDown = ({ name }: UnitType): boolean => !isUp(node, name);
    const waitsItsTurn = ({ start }: UnitType): boolean =>
      start?.mustRollInOrder?.(spec, node, facts) ?? false;
    const own = layers.map((layer) => layer.filter(({ nodes }) => isIn(nodes, spec, node)));
    const held = own.findIndex((layer) => layer.some((unit) => isDown(unit) && waitsItsTurn(unit)));
    const starting = own.slice(0, held < 0 ? undefined : held);
    const top = starting.findLastIndex((layer) => layer.some(isDown));
    for (const [height, layer] of starting.entries()) {
      for (const unit of layer) {
        const id = unitId(node, unit.name);
        if (isDown(unit)) {
          const elsewhere = downEverywhere.get(unit.start?.afterAllOf?.(node) ?? "") ?? [];
          order.set(id, [...below, ...elsewhere]);
        } else if (height >= top || waitsItsTurn(unit)) {
          continue;
        } else if (unit.start?.mayRepairUnitsAbove) {
          // These are healthy, and so still go in series.
          order.set(id, [...below, ...previousRoll]);
          previousRoll = [id];
        } else if (isUnknown(node, unit.name)) {
          // It may be why the Unit above it is down, which could then not start before it.
          order.set(id, [...below, ...previousUnknown]);
          previousUnknown = [id];
        }
      }
      below.push(...layer.map(({ name }) => unitId(node, name)).filter((id) => order.has(id)));
    }
  }
}

function firstSteps({ features, spec, facts }: Rollout, node: NodeSpec): Turn[] {
  const host = facts.get(node.name);
  return activeFeatures(features, spec)
    .flatMap(({ steps = [] }) => steps)
    .filter(({ nodes, goesFirst }) => host && goesFirst?.(host) && isIn(nodes, spec, node))
    .map(({ name }) => [unitId(node, name)]);
}
