import type { NodeSpec, Problem, Spec } from "../../spec/index.ts";
import { type FactsByNode, isUp } from "../facts.ts";
import { isFounded } from "../founding.ts";
import { factsOf, isSound, type Verdict, type Verdicts } from "../plan.ts";
import { restorationOf } from "../restoration.ts";
import type { Visit } from "../survey.ts";
import { type BlockedFlow, findBlocked } from "./find.ts";
import { flowsToTry } from "./flows.ts";
import { probe } from "./probe.ts";

const mostNamedSources = 3;

/** Adds to each host's verdict the ports on which others cannot reach it. Only new hosts cost visits. */
export async function withBlockedPorts(
  spec: Spec,
  verdicts: Verdicts,
  visits: ReadonlyMap<string, Visit>,
): Promise<Verdicts> {
  const facts = factsOf(verdicts);
  // A refused host may not even have the address that others would try.
  const sound = factsOf(new Map([...verdicts].filter(([, verdict]) => isSound(verdict))));
  const blocked = await findBlocked(flowsToTry(spec, sound), (node, flows) => {
    const visit = visits.get(node.name);
    return probe(node, visit?.facts ? visit.hostKey : "", flows);
  });

  const byTarget = Map.groupBy(blocked, ({ target }) => target.name);
  const mayRefuse = !needsRepair(spec, facts);
  const refuses = ({ port }: BlockedFlow): boolean => mayRefuse && !port.isOptional;
  return new Map(
    [...verdicts].map(([name, verdict]): [string, Verdict] => {
      const flows = byTarget.get(name) ?? [];
      const refusals = [...verdict.refusals, ...describe(flows.filter(refuses))];
      const warnings = describe(flows.filter((flow) => !refuses(flow)));
      return [name, { ...verdict, refusals, warnings }];
    }),
  );
}

/** The run may then be what saves the cluster, and nothing that a probe finds may stop it. */
function needsRepair(spec: Spec, facts: FactsByNode): boolean {
  const isAiling = [...facts.values()].some(
    (host) =>
      [...host.units.keys()].some((unit) => !isUp(host, unit)) ||
      host.etcdMembers.some(({ health }) => health === "down"),
  );
  return restorationOf(spec, facts) !== undefined || (isFounded(facts) && isAiling);
}

/** One problem for each port of one target. */
function describe(flows: readonly BlockedFlow[]): Problem[] {
  return [...Map.groupBy(flows, ({ port }) => port)].flatMap(([port, all]) =>
    all.slice(0, 1).map(({ target }) => {
      const symptoms = [...new Set(all.map(({ symptom }) => symptom))].join(" or ");
      const sources = listOf(all.map(({ source }) => source));
      return {
        path: `nodes.${target.name}`,
        message: `port ${port.number}/${port.protocol} of ${target.address} is blocked for ${sources}: packets are ${symptoms}. It carries ${port.purpose}. Allow it in the firewalls, security groups and routes between them; docs/firewalls.md lists all that nodes need.`,
      };
    }),
  );
}

function listOf(nodes: readonly NodeSpec[]): string {
  const named = nodes.slice(0, mostNamedSources).map(({ name, address }) => `${name} (${address})`);
  const more = nodes.length - named.length;
  return named.join(", ") + (more > 0 ? ` and ${more} more` : "");
}
