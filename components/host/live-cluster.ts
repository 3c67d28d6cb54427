import type { Problem, Spec } from "../spec/index.ts";
import type { FactsByNode } from "./facts.ts";
import { lastingSettings } from "./lasting-settings.ts";
import { checkMembership } from "./membership.ts";
import { checkUnsafeEdits } from "./unsafe-edits.ts";
import { checkUpgrade } from "./upgrade.ts";

/** The edits that a living cluster cannot take, also on the `unverified` hosts that it sets aside. */
export function checkLiveCluster(
  spec: Spec,
  facts: FactsByNode,
  unverified: FactsByNode = new Map(),
): Problem[] {
  const problems = [
    ...checkLastingSettings(spec, new Map([...facts, ...unverified])),
    ...checkUnsafeEdits(spec, facts),
    ...checkUpgrade(spec, facts),
    ...checkMembership(spec, facts),
  ];
  // Every node reports the cluster's own settings.
  return problems.filter(
    (problem, index) => problems.findIndex(({ path }) => path === problem.path) === index,
  );
}

export const howToReplaceANode =
  "In one pulumi up, remove this node and add one with a new name on a blank host. A worker can also be removed in one pulumi up and added anew in the next.";

function* checkLastingSettings(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  // A blank host under a living node's name has no settings of its own to contradict.
  const addresses = new Map([...facts.values()].flatMap(({ nodes }) => [...nodes]));
  for (const node of spec.nodes) {
    const settings = facts.get(node.name)?.settings ?? new Map<string, string>();
    for (const { name, path, value } of lastingSettings(spec, node)) {
      const remembered = name === "NODE_ADDRESS" ? addresses.get(node.name) : undefined;
      const live = settings.get(name) ?? remembered ?? value;
      if (live === value) continue;
      const fix = path.startsWith("nodes.")
        ? howToReplaceANode
        : "Another value needs a new cluster.";
      const change = `from ${live || "unset"} to ${value || "unset"}`;
      yield { path, message: `cannot change ${change}. Set it back. ${fix}` };
    }
  }
}
