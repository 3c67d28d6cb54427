import { hasJoined } from "../../cluster/founding.ts";
import type { NumberedPort, Port } from "../../engine/feature.ts";
import { type Facts, type FactsByNode, isUp } from "../../engine/survey/facts.ts";
import { isIn, type NodeSet } from "../../engine/unit/command-types.ts";
import type { NodeSpec, Spec } from "../../spec/index.ts";

export type TriedPort = Omit<NumberedPort, "traffic"> & NonNullable<NumberedPort["traffic"]>;

/** Traffic that one node must be able to send to another. */
export interface Flow {
  readonly source: NodeSpec;
  readonly target: NodeSpec;
  readonly port: TriedPort;
  /** A server runs there, so that a refusal cannot come from the host. */
  readonly isServed: boolean;
}

/**
 * The flows to and from new hosts that can be judged before the run. Each worker tries the control
 * plane and one neighbour, which keeps their number linear. Hosts without facts take no part.
 */
export function flowsToTry(ports: readonly Port[], spec: Spec, facts: FactsByNode): Flow[] {
  const among = (set: NodeSet): NodeSpec[] =>
    spec.nodes.filter((node) => facts.has(node.name) && isIn(set, spec, node));
  const isWorker = ({ role }: NodeSpec): boolean => role === "worker";
  const tried = ports.flatMap((port) =>
    "traffic" in port && port.traffic ? { ...port, ...port.traffic } : [],
  );

  return tried.flatMap((port) => {
    const [sources, targets] = [among(port.from), among(port.nodes)];
    const inRing = (ring: NodeSpec[]): Flow[] =>
      ring.flatMap((target, index) => flow(facts, ring.at(index - 1) ?? target, target, port));
    const inBoth = targets.filter((node) => isIn(port.from, spec, node));
    // A target counts datagrams, and cannot tell their senders apart.
    if (port.protocol === "udp") return inRing(inBoth);
    const servers = targets.filter((node) => !isWorker(node));
    const direct = sources.flatMap((source) =>
      (isWorker(source) ? servers : targets).flatMap((target) => flow(facts, source, target, port)),
    );
    return [...direct, ...inRing(inBoth.filter(isWorker))];
  });
}

function flow(facts: FactsByNode, source: NodeSpec, target: NodeSpec, port: TriedPort): Flow[] {
  const [from, to] = [facts.get(source.name), facts.get(target.name)];
  if (!from || !to || source === target || (hasJoined(from) && hasJoined(to))) return [];
  if (!canJudge(to, port)) return [];
  return [{ source, target, port, isServed: port.unit !== undefined && isUp(to, port.unit) }];
}

function canJudge(target: Facts, port: TriedPort): boolean {
  // The run itself opens firewalld and ufw. Only what is open to anyone is open to a newcomer before that.
  if (target.has.has("firewall")) {
    return port.openTo === "anyone" && target.units.get("runtime")?.drift.length === 0;
  }
  // A host counts the datagrams that no program takes. A node's tunnel drops a newcomer's unseen.
  const isTaken = target.listeners.some(
    ({ protocol, port: number }) => protocol === "udp" && number === port.number,
  );
  return port.protocol === "tcp" || (!hasJoined(target) && !isTaken);
}
