import { runOverSsh } from "../../engine/ssh/ssh.ts";
import { reportOf } from "../../engine/survey/facts.ts";
import { asRoot, engineScripts, readScript } from "../../engine/unit/scripts.ts";
import type { NodeSpec } from "../../spec/index.ts";
import type { Flow } from "./flows.ts";

/** Enough to stand out from losses and from other traffic. */
export const datagramsPerFlow = 20;

/** What probe.sh says on one host. */
export interface Report {
  /** By ADDRESS:PORT, for the TCP flows that start there. */
  readonly answers: ReadonlyMap<string, string>;
  /** How many datagrams have arrived there for ports on which nothing listens. */
  readonly unclaimedDatagrams: number;
}

export const endOf = ({ target, port }: Flow): string => `${target.address}:${port.number}`;

/** One read-only visit, which tries `flows`. There is no report unless the surveyed host gave it. */
export async function probe(
  node: NodeSpec,
  hostKey: string,
  flows: readonly Flow[],
): Promise<Report | undefined> {
  const answer = await runOverSsh(node.ssh, asRoot(node, "bash", "-s"), probeScript(flows));
  if ("kind" in answer || answer.exitCode !== 0 || answer.hostKey !== hostKey) return undefined;
  return parseReport(answer.stdout);
}

export function probeScript(flows: readonly Flow[]): string {
  const ends = (protocol: string): string =>
    flows.flatMap((flow) => (flow.port.protocol === protocol ? [endOf(flow)] : [])).join(" ");
  const call = `probe '${ends("tcp")}' '${ends("udp")}' ${datagramsPerFlow} </dev/null\n`;
  return engineScripts("base.sh") + readScript("node-services/blocked-ports/probe.sh") + call;
}

export function parseReport(output: string): Report {
  const { map, values } = reportOf(output);
  return { answers: map("answer"), unclaimedDatagrams: Number(values("unclaimed-datagrams")[0]) };
}
