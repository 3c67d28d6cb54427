import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../spec/index.ts";
import type { Feature, Wiring } from "./feature.ts";
import { declareWithoutTeardown } from "./lost-host.ts";
import { isIn, nodesIn } from "./unit/command-types.ts";
import { declareRemoval, removalName } from "./unit/removal.ts";

/** Returns nothing for a feature that has no resources, or whose component the stack declares itself. */
export function declareFeature(feature: Feature, wiring: Wiring): pulumi.Resource[] {
  const { declare, resources, units = [], steps = [] } = feature;
  if (declare) return [declare(wiring)];
  const hasCommands = units.length > 0 || steps.some(({ command }) => command);
  return hasCommands || resources ? [new FeatureComponent(feature, wiring)] : [];
}

/** A feature's Units, steps and other resources. For "my-feature", its type is keelson:index:MyFeature. */
export class FeatureComponent extends pulumi.ComponentResource {
  constructor(feature: Feature, wiring: Wiring) {
    const { name, spec, hosts, options, after } = wiring;
    const type = feature.name.replace(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
    super(`keelson:index:${type}`, name, {}, options);

    // The Units of a feature that can be turned off must then leave their hosts.
    const isOptional = feature.isOn !== undefined;
    for (const unit of feature.units ?? []) {
      const removalOn = (node: NodeSpec): pulumi.Resource[] =>
        isOptional ? [declareRemoval(name, hosts.of(node), unit.name, this)] : [];
      hosts.declareUnits(unit, (node) => {
        const removal = removalOn(node);
        return { parent: this, dependsOn: after.then((all) => [...all, ...removal]) };
      });
      for (const node of spec.lostNodes.filter(
        (node) => isOptional && isIn(unit.nodes, spec, node),
      )) {
        declareWithoutTeardown(removalName(name, node, unit.name), node, this);
      }
    }
    for (const { name, nodes, command } of feature.steps ?? []) {
      if (!command) continue;
      for (const node of nodesIn(nodes, spec)) {
        hosts.declareStep(node, { name, ...command(spec) }, { parent: this, dependsOn: after });
      }
    }
    feature.resources?.(wiring, this);
    this.registerOutputs();
  }
}
