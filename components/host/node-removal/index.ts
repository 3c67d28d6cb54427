import { controlPlaneNodes, type Spec } from "../../spec/index.ts";
import { type FactsByNode, isDown } from "../facts.ts";
import type { Pins } from "../pins.ts";
import { factsOf, type Verdicts } from "../plan.ts";
import { restorationOf } from "../restoration.ts";
import type { Visit } from "../survey.ts";
import { checkNodeRemovals, nodesInQuestion } from "./check.ts";
import { type Inventory, takeInventory } from "./inventory.ts";

/** Adds the refusals of unconfirmed removals. Only a Node that the stack file lacks costs a visit. */
export async function withNodeRemovals(
  spec: Spec,
  verdicts: Verdicts,
  visits: ReadonlyMap<string, Visit>,
  pins: Pins,
): Promise<Verdicts> {
  const facts = await withRoster(spec, factsOf(verdicts), pins);
  const names = nodesInQuestion(spec, facts);
  const [first] = verdicts;
  if (names.length === 0 || first === undefined) return verdicts;

  let inventory: Inventory | undefined;
  for (const node of controlPlaneNodes(spec)) {
    const [host, visit] = [facts.get(node.name), visits.get(node.name)];
    if (!host || !visit?.facts || isDown(host, "kube-apiserver")) continue;
    inventory ??= await takeInventory(node, visit.hostKey, names);
  }
  // A node that leaves has no verdict, and any host's refusals stop the run.
  const [name, verdict] = first;
  const refusals = [...verdict.refusals, ...checkNodeRemovals(spec, facts, inventory)];
  return new Map(verdicts).set(name, { ...verdict, refusals });
}

/** A restore may begin on blank control-plane hosts. Only the state then knows the earlier nodes. */
async function withRoster(spec: Spec, facts: FactsByNode, pins: Pins): Promise<FactsByNode> {
  const hasRoster = [...facts.values()].some(({ rostered }) => rostered.length > 0);
  if (hasRoster || restorationOf(spec, facts) === undefined) return facts;
  const rostered = await pins.installedNodes();
  return new Map([...facts].map(([name, host]) => [name, { ...host, rostered }]));
}
