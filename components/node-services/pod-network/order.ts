import { chain, type Rollout } from "../../engine/rollout/rollout.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneInTurn, wavesOf, withCanaries } from "../../engine/rollout/waves.ts";
import { controlPlaneNodes, type NodeSpec, workerNodes } from "../../spec/index.ts";

const unit = "pod-network";

/** The first roster does the work that the network needs. */
export function orderPodNetwork(rollout: Rollout): void {
  const roster = unitIds(controlPlaneNodes(rollout.spec).slice(0, 1), "roster");
  const turns = groupsOf(rollout).map((nodes) => unitIds(nodes, unit));
  chain(rollout, roster, turns);
}

function groupsOf(rollout: Rollout): NodeSpec[][] {
  const { spec } = rollout;
  const isUp = (node: NodeSpec): boolean => rollout.isUp(node, unit);
  const isUnknown = (node: NodeSpec): boolean => rollout.isUnknown(node, unit);
  const careful = (waves: NodeSpec[][]): NodeSpec[][] => withCanaries(waves, () => [unit], rollout);
  const unconnected = spec.nodes.filter((node) => !isUp(node));
  const controlPlane = controlPlaneInTurn(rollout, unit)
    .filter(isUp)
    .map((node) => [node]);
  const workers = wavesOf(rollout, workerNodes(spec), unit).map((wave) => wave.filter(isUp));
  if (mayChangeMtu(rollout)) return [unconnected, ...controlPlane, ...careful(workers)];

  // Learning of other nodes interrupts nothing, so one node goes first and then all the rest.
  const waves = [...controlPlane, ...workers];
  const healthy = waves.flat().filter((node) => !isUnknown(node));
  const unknown = waves.map((wave) => wave.filter(isUnknown));
  return [unconnected, ...careful([...unknown, healthy.slice(0, 1), healthy.slice(1)])];
}

function mayChangeMtu({ spec, facts }: Rollout): boolean {
  return (
    facts.size === 0 ||
    [...facts.values()].some(({ units, podMtu }) => units.has(unit) && podMtu !== spec.network.mtu)
  );
}
