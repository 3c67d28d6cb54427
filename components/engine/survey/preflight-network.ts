import { activePorts } from "../active-features.ts";
import type { Features } from "../feature.ts";
import { isIn } from "../unit/command-types.ts";
import type { SurveyedHost } from "./preflight.ts";

export function* checkAddresses({ node, facts }: SurveyedHost): Iterable<string> {
  // A host without iproute2 reports none.
  if (facts.addresses.length === 0) return;
  const ipv4 = facts.addresses.filter((address) => !address.includes(":"));
  const ipv6 = facts.addresses.filter((address) => address.includes(":"));
  if (!ipv4.includes(node.address)) {
    yield `no device of the host has the address ${node.address}; it has ${ipv4.join(", ")}. Set address to the one that other nodes reach, and ssh.host to the one that you reach.`;
  }
  if (node.ipv6Address !== undefined && !ipv6.includes(node.ipv6Address)) {
    yield `no device of the host has the address ${node.ipv6Address}; of IPv6 it has ${ipv6.join(", ") || "none"}. Give the host that address for good, or correct ipv6Address.`;
  }
}

/** Ports are checked until the host is claimed; after that they are in use by the node itself. */
export function* checkPorts(
  features: Features,
  { spec, node, facts }: SurveyedHost,
): Iterable<string> {
  if (facts.claim !== undefined) return;
  const own = activePorts(features, spec).filter(({ nodes }) => isIn(nodes, spec, node));
  const taken = facts.listeners.filter(({ protocol, port }) =>
    own.some((each) => "number" in each && each.protocol === protocol && each.number === port),
  );
  yield* new Set(
    taken.map(
      ({ protocol, port, program }) =>
        `port ${port}/${protocol} is in use${program && ` by ${program}`}. Stop that program, or move it to another port.`,
    ),
  );
}
