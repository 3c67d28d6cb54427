import { immutableSettings } from "../../cluster/immutable-settings.ts";
import type { FactsByNode } from "../../engine/survey/facts.ts";
import { howToReplaceANode } from "../../engine/survey/preflight.ts";
import type { Problem, Spec } from "../../spec/index.ts";

export function* checkImmutableSettings(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  // A blank host under a living node's name has no settings of its own to contradict.
  const addresses = new Map([...facts.values()].flatMap(({ nodes }) => [...nodes]));
  for (const node of spec.nodes) {
    const settings = facts.get(node.name)?.settings ?? new Map<string, string>();
    for (const { name, path, value } of immutableSettings(spec, node)) {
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
