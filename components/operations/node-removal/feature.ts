import { restorationOf } from "../../cluster/restoration.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Hosts } from "../../engine/hosts.ts";
import type { Review } from "../../engine/rollout/plan.ts";
import type { Pins } from "../../engine/ssh/pins.ts";
import { type FactsByNode, isDown } from "../../engine/survey/facts.ts";
import { controlPlaneNodes, type Spec } from "../../spec/index.ts";
import { checkNodeRemovals, unconfirmedDepartures } from "./check.ts";
import { type Inventory, takeInventory } from "./inventory.ts";

/** Refuses unconfirmed removals. Only a Node that the stack file lacks costs a visit. */
export const nodeRemoval: Feature = { name: "node-removal", review };

async function review({ spec, survey, pins }: Hosts): Promise<Review> {
  const { facts: found, hostKeys } = await survey;
  const facts = await withRoster(spec, found, pins);
  const names = unconfirmedDepartures(spec, facts);
  if (names.length === 0) return {};

  let inventory: Inventory | undefined;
  for (const node of controlPlaneNodes(spec)) {
    const [host, hostKey] = [facts.get(node.name), hostKeys.get(node.name)];
    if (!host || hostKey === undefined || isDown(host, "kube-apiserver")) continue;
    inventory ??= await takeInventory(node, hostKey, names);
  }
  return { refusals: checkNodeRemovals(spec, facts, inventory) };
}

/** A restore may begin on blank control-plane hosts. Only the state then knows the earlier nodes. */
async function withRoster(spec: Spec, facts: FactsByNode, pins: Pins): Promise<FactsByNode> {
  const hasRoster = [...facts.values()].some(({ rostered }) => rostered.length > 0);
  if (hasRoster || restorationOf(spec, facts) === undefined) return facts;
  const rostered = await pins.installedNodes();
  return new Map([...facts].map(([name, host]) => [name, { ...host, rostered }]));
}
