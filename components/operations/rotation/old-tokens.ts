import type { FactsByNode } from "../../engine/survey/facts.ts";

const prefix = "old-token/";

/** Why a service account key cannot retire yet, going by control-plane/stale-tokens.sh. */
export function explainOldTokens(facts: FactsByNode): string | undefined {
  const found = [...facts.values()].flatMap(({ has }) => [...has]);
  const pods = new Set(found.filter((each) => each.startsWith(prefix)));
  if (pods.size === 0) return undefined;
  const names = [...pods].map((each) => each.slice(prefix.length)).sort();
  return `these pods read their token only once, and still use one of the key that would go: ${names.join(", ")}. Replace or delete them first.`;
}
