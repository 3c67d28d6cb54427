import type { Facts, FactsByNode } from "../engine/survey/facts.ts";

export function isFounded(facts: FactsByNode): boolean {
  return [...facts.values()].some((host) => host.units.has("etcd") || hasSeenTheApi(host));
}

/** Whether the host has a Unit that starts only after the API servers. */
export function hasSeenTheApi({ units, settings }: Facts): boolean {
  if (settings.get("POD_NETWORK") !== "none") return units.has("pod-network");
  return units.has(settings.get("NODE_ROLE") === "worker" ? "kubelet" : "roster");
}

/** Without a kubelet, no pod has run on the host. */
export const hasJoined = ({ units }: Facts): boolean => units.has("kubelet");

export const rosteredNodes = (facts: FactsByNode): Set<string> =>
  new Set([...facts.values()].flatMap(({ rostered }) => rostered));

/** All nodes that the control plane knows. One that joined in a run that failed is in no roster. */
export function knownNodes(facts: FactsByNode): Set<string> {
  const registered = [...facts.values()].flatMap(({ kubelets }) => [...kubelets.keys()]);
  return new Set([...rosteredNodes(facts), ...registered]);
}
