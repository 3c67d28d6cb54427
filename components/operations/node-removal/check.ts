// Which removals of nodes wait for `confirmNodeRemoval`.
import { votersOf } from "../../cluster/etcd-members.ts";
import { knownNodes, rosteredNodes } from "../../cluster/founding.ts";
import type { FactsByNode } from "../../engine/survey/facts.ts";
import { compareText, firstOf, type Problem, problemAt, type Spec } from "../../spec/index.ts";
import type { ApiNode, Inventory } from "./inventory.ts";
import { localVolumesOf } from "./local-volumes.ts";

const listOf = (names: readonly string[]): string => firstOf(names, 10);

/** The nodes that may be leaving unconfirmed. Some may be machines that joined by token. */
export function unconfirmedDepartures(spec: Spec, facts: FactsByNode): string[] {
  const members = votersOf(facts).map(({ name }) => name);
  const settled = new Set([
    ...spec.nodes.map(({ name }) => name),
    ...spec.confirmNodeRemoval,
    // etcd's own check refuses lost members unless they are dead.
    ...spec.lostNodes.map(({ name }) => name).filter((name) => members.includes(name)),
  ]);
  return [...knownNodes(facts)].filter((name) => !settled.has(name)).sort(compareText);
}

/** `inventory` is undefined if the API gave no answer. */
export function checkNodeRemovals(
  spec: Spec,
  facts: FactsByNode,
  inventory: Inventory | undefined,
): Problem[] {
  const nodes = new Map(inventory?.nodes.map((node) => [node.name, node]));
  const rostered = rosteredNodes(facts);
  const isLost = (name: string): boolean => spec.lostNodes.some((node) => node.name === name);
  // The mark `lost` names the node too, so it confirms the removal unless the node shows that it lives.
  const counts = (name: string): boolean =>
    (rostered.has(name) || nodes.get(name)?.labels["keelson.io/mtu"] !== undefined) &&
    (!isLost(name) || nodes.get(name)?.isReady === true);
  const leaving = unconfirmedDepartures(spec, facts).filter(counts);
  if (leaving.length === 0) return [];

  const kept = new Set(spec.nodes.map(({ name }) => name));
  const staying = [...nodes.values()].filter(({ name }) => kept.has(name) || !counts(name));
  const losses = leaving.flatMap((name) => {
    if (inventory === undefined) return [];
    // A Node that was deleted by hand leaves its volumes behind.
    const node = nodes.get(name) ?? { name, labels: { "kubernetes.io/hostname": name } };
    const held = describeLosses({ isReady: false, ...node }, staying, inventory);
    const lead = isLost(name) ? "is marked lost, but its Node is Ready, and it" : "leaves, and";
    const other = "Move or delete those first, or keep the node.";
    return held ? [{ names: [name], reason: `${name} ${lead} holds ${held}. ${other}` }] : [];
  });

  const members = votersOf(facts).map(({ name }) => name);
  // A node that no roster has may be of any role, and taking it out only reverts a run that failed.
  const workers = [...rostered].filter((name) => counts(name) && !members.includes(name));
  const going = workers.filter((name) => !kept.has(name));
  const unconfirmed = leaving.filter((name) => going.includes(name));
  if (going.length > Math.max(1, workers.length / 2) && unconfirmed.length > 0) {
    const reason = `${going.length} of ${workers.length} workers leave at once. If that is a slip, put back ${listOf(unconfirmed)}.`;
    losses.push({ names: unconfirmed, reason });
  }
  if (inventory === undefined) {
    const reason = `the API does not say which volumes and pods would go with ${listOf(leaving)}. Keep each in the stack file until the API answers.`;
    losses.push({ names: leaving, reason });
  }

  const confirmed = new Set([...spec.confirmNodeRemoval, ...losses.flatMap(({ names }) => names)]);
  const edit = `To go ahead, set confirmNodeRemoval: ${JSON.stringify([...confirmed]).replaceAll(",", ", ")}`;
  return losses.map(({ reason }, index) =>
    problemAt(["nodes"], index === losses.length - 1 ? `${reason} ${edit}` : reason),
  );
}

/** Empty if nothing is lost with the node. */
function describeLosses(node: ApiNode, staying: readonly ApiNode[], inventory: Inventory): string {
  const volumes = localVolumesOf(node, staying, inventory);
  const pods = inventory.pods.filter((pod) => pod.node === node.name && pod.lacksController);
  return Object.entries({
    "bound local volumes": volumes.map(({ name, claim }) => `${name} of ${claim}`),
    "pods without a controller": pods.map(({ name }) => name),
  })
    .flatMap(([kind, names]) => (names.length > 0 ? [`${kind} (${listOf(names)})`] : []))
    .join(" and ");
}
