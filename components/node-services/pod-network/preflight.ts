import type { SurveyedHost } from "../../engine/survey/preflight.ts";
import { addressesOf, firstOf, isWithin } from "../../spec/index.ts";

export function* otherPodNetwork({ spec, facts }: SurveyedHost): Iterable<string> {
  if (spec.network.cni === "builtin" && facts.has.has("cni-config")) {
    yield `/etc/cni/net.d holds another pod network's configuration, which containerd could prefer to Keelson's. Move it away first.`;
  }
}

export function* checkSegment({ spec, node, facts }: SurveyedHost): Iterable<string> {
  // A host without iproute2 reports no addresses and no routes.
  if (spec.network.routing !== "direct" || facts.addresses.length === 0) return;
  const isNear = (address: string): boolean =>
    facts.segments.some((segment) => segment === address || isWithin(address, segment));
  const far = spec.nodes
    .filter(({ name }) => name !== node.name)
    .flatMap(addressesOf)
    .filter((address) => !isNear(address));
  if (far.length === 0) return;
  yield `network.routing is direct, but the host shares no segment with ${firstOf(far)}. Put all nodes on one segment, or build the cluster with vxlan.`;
}
