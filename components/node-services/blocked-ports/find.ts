import type { NodeSpec } from "../../spec/index.ts";
import type { Flow } from "./flows.ts";
import { datagramsPerFlow, endOf, type Report } from "./probe.ts";

export interface BlockedFlow extends Flow {
  readonly symptom: "dropped" | "rejected";
}

export type Prober = (node: NodeSpec, flows: readonly Flow[]) => Promise<Report | undefined>;

/** The flows that fail twice, while both of their hosts answer over SSH. */
export async function findBlocked(flows: readonly Flow[], probe: Prober): Promise<BlockedFlow[]> {
  return tryFlows(await tryFlows(flows, probe), probe);
}

/** Datagrams get no answer to rely on, so their target counts them, before and after. */
async function tryFlows(flows: readonly Flow[], probe: Prober): Promise<BlockedFlow[]> {
  const visit = async (nodes: NodeSpec[], bySource?: Map<NodeSpec, Flow[]>): Promise<Reports> =>
    new Map(
      await Promise.all(
        [...new Set(nodes)].map(
          async (node) => [node, await probe(node, bySource?.get(node) ?? [])] as const,
        ),
      ),
    );
  const targetsOf = (some: readonly Flow[]): NodeSpec[] => some.map(({ target }) => target);
  const bySource = Map.groupBy(flows, ({ source }) => source);

  const before = await visit(targetsOf(flows.filter(({ port }) => port.protocol === "udp")));
  const sent = await visit([...bySource.keys()], bySource);
  const suspects = flows.flatMap((flow): BlockedFlow[] => {
    const report = sent.get(flow.source);
    const symptom = report && (flow.port.protocol === "udp" ? "dropped" : symptomOf(flow, report));
    return symptom ? [{ ...flow, symptom }] : [];
  });
  // A host that has gone off since the survey gives no report, and so blocks nothing.
  const after = await visit(targetsOf(suspects));
  return suspects.filter(({ target, port }) => {
    const arrived = count(after, target) - count(before, target);
    if (port.protocol === "udp") return arrived >= 0 && arrived < datagramsPerFlow / 2;
    return after.get(target) !== undefined;
  });
}

type Reports = ReadonlyMap<NodeSpec, Report | undefined>;

const count = (reports: Reports, node: NodeSpec): number =>
  reports.get(node)?.unclaimedDatagrams ?? NaN;

/** A blank host listens on nothing, so its refusal shows an open path. */
function symptomOf(flow: Flow, { answers }: Report): BlockedFlow["symptom"] | undefined {
  const answer = answers.get(endOf(flow));
  if (answer === "silent") return "dropped";
  return answer === "rejected" || (answer === "refused" && flow.isServed) ? "rejected" : undefined;
}
