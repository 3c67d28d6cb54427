import { chain, type Rollout, type Turn } from "../../engine/rollout/rollout.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneInTurn, withCanaries } from "../../engine/rollout/waves.ts";
import { controlPlaneNodes, type NodeSpec } from "../../spec/index.ts";

/** Balancers learn of new API servers before the old ones restart, and forget others after. */
export function balancersMissingBackend(rollout: Rollout): Turn[] {
  const { spec, facts, waves, isUp } = rollout;
  const servers = controlPlaneNodes(spec).map(({ address }) => address);
  const lacksBackend = (node: NodeSpec): boolean =>
    isUp(node, "balancer") &&
    servers.some((address) => facts.get(node.name)?.backends.includes(address) === false);
  return [
    ...controlPlaneInTurn(rollout, "balancer").map((node) => [node]),
    ...withCanaries(waves, (node) => (lacksBackend(node) ? ["balancer"] : []), rollout),
  ].map((wave) => unitIds(wave.filter(lacksBackend), "balancer"));
}

/** `Nodes` holds the first back until the API is up. */
export function orderRosters(rollout: Rollout): void {
  const turns = controlPlaneNodes(rollout.spec).map((node) => unitIds([node], "roster"));
  chain(rollout, [], turns);
}
