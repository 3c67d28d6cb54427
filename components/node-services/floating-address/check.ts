import type { FactsByNode } from "../../engine/survey/facts.ts";
import type { SurveyedHost } from "../../engine/survey/preflight.ts";
import { controlPlaneNodes, isWithin, type Problem, type Spec } from "../../spec/index.ts";

export function* checkSubnet({ spec, node, facts }: SurveyedHost): Iterable<string> {
  const address = spec.api.floatingAddress;
  if (address === undefined || node.role !== "control-plane" || facts.addresses.length === 0)
    return;
  const own = facts.segments.filter((segment) => isWithin(node.address, segment));
  if (own.some((segment) => isWithin(address, segment))) return;
  yield `api.floatingAddress ${address} is outside the host's subnet (${own.join(", ") || `${node.address}/32`}). Choose a free address in a subnet that all control-plane nodes share.`;
}

/** Each holder passes its own health check, so only the survey sees this. */
export function severalHolders(spec: Spec, facts: FactsByNode): Problem[] {
  const address = spec.api.floatingAddress;
  const holders = controlPlaneNodes(spec)
    .map(({ name }) => name)
    .filter((name) => address !== undefined && facts.get(name)?.addresses.includes(address));
  const message = `is held by ${holders.join(", ")} at once, so they do not hear each other. Allow IP protocol 112 between them.`;
  return holders.length > 1 ? [{ path: "api.floatingAddress", message }] : [];
}
