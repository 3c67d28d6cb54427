import type { FactsByNode } from "../../../engine/survey/facts.ts";
import type { Problem, Spec } from "../../../spec/index.ts";

/** By what the survey says that a host has. */
const messages = {
  "connection-limit": `ufw limits connections, and a run opens many over SSH. If they are refused, allow this machine's address in an earlier rule.`,
  "unknown-firewall": `a firewall drops packets by default, and Keelson opens only firewalld and ufw. Allow the ports and ranges in docs/firewalls.md.`,
};

/** For hosts that are new. */
export function firewallWarnings(_: Spec, facts: FactsByNode): Problem[] {
  return [...facts].flatMap(([name, { claim, has }]) =>
    Object.entries(messages)
      .filter(([kind]) => claim === undefined && has.has(kind))
      .map(([, message]) => ({ path: `nodes.${name}`, message })),
  );
}
