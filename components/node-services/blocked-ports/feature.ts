import { isFounded } from "../../cluster/founding.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import { activePorts } from "../../engine/active-features.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Hosts } from "../../engine/hosts.ts";
import { factsOf, isSound, type Review } from "../../engine/rollout/plan.ts";
import { type FactsByNode, isUp } from "../../engine/survey/facts.ts";
import { firstOf, type Problem, type Spec } from "../../spec/index.ts";
import { type BlockedFlow, findBlocked } from "./find.ts";
import { flowsToTry } from "./flows.ts";
import { probe } from "./probe.ts";

/** Finds the ports on which hosts cannot reach each other. Only new hosts cost visits. */
export const blockedPorts: Feature = { name: "blocked-ports", review };

async function review({ features, spec, survey }: Hosts): Promise<Review> {
  const { verdicts, facts, hostKeys } = await survey;
  // A refused host may not even have the address that others would try.
  const sound = factsOf(new Map([...verdicts].filter(([, verdict]) => isSound(verdict))));
  const blocked = await findBlocked(
    flowsToTry(activePorts(features, spec), spec, sound),
    (node, flows) => probe(node, hostKeys.get(node.name) ?? "", flows),
  );

  const byTarget = Map.groupBy(blocked, ({ target }) => target);
  const problemsOf = (counts: (flow: BlockedFlow) => boolean): Problem[] =>
    spec.nodes.flatMap((node) => describe(byTarget.get(node)?.filter(counts) ?? []));
  const mayRefuse = !needsRepair(spec, facts);
  const refuses = ({ port }: BlockedFlow): boolean => mayRefuse && !port.isOptional;
  return { refusals: problemsOf(refuses), warnings: problemsOf((flow) => !refuses(flow)) };
}

/** The run may then be what saves the cluster, and nothing that a probe finds may stop it. */
function needsRepair(spec: Spec, facts: FactsByNode): boolean {
  const isUnhealthy = [...facts.values()].some(
    (host) =>
      [...host.units.keys()].some((unit) => !isUp(host, unit)) ||
      host.etcdMembers.some(({ health }) => health === "down"),
  );
  return restorationOf(spec, facts) !== undefined || (isFounded(facts) && isUnhealthy);
}

/** One problem for each port of one target. */
function describe(flows: readonly BlockedFlow[]): Problem[] {
  return [...Map.groupBy(flows, ({ port }) => port)].flatMap(([port, all]) =>
    all.slice(0, 1).map(({ target }) => {
      const symptoms = [...new Set(all.map(({ symptom }) => symptom))].join(" or ");
      const sources = firstOf(all.map(({ source: { name, address } }) => `${name} (${address})`));
      return {
        path: `nodes.${target.name}`,
        message: `port ${port.number}/${port.protocol} of ${target.address} is blocked for ${sources}: packets are ${symptoms}. It carries ${port.purpose}. Allow it in the firewalls, security groups and routes between them; docs/firewalls.md lists all that nodes need.`,
      };
    }),
  );
}
