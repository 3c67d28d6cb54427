import { hasJoined } from "../../cluster/founding.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import { foundationUnits } from "../../engine/rollout/order.ts";
import { chain, type Rollout } from "../../engine/rollout/rollout.ts";
import { unitId, unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneNodes, type NodeSpec } from "../../spec/index.ts";

/** The snapshot is checked, every member stops, and the data is replaced. Only then does the roll begin. */
export function orderRestore(rollout: Rollout): void {
  const { features, spec, facts, order, released, isUp } = rollout;
  const restoration = restorationOf(spec, facts);
  const nodes = controlPlaneNodes(spec);
  const seeds = nodes.filter((node) => node === restoration?.seed);
  const others = nodes.filter((node) => node !== restoration?.seed);
  // A blank host is prepared first, since the check needs its packages.
  const preparing = spec.nodes.filter((node) => !isUp(node, "runtime"));
  const isNew = ({ name }: NodeSpec): boolean => {
    const host = facts.get(name);
    return host !== undefined && !hasJoined(host);
  };
  const early = new Set([
    ...unitIds(preparing, "runtime"),
    ...unitIds(preparing.filter(isNew), "reboot", "resume"),
  ]);

  const preparingSeeds = preparing.filter((node) => seeds.includes(node));
  const last = chain(
    rollout,
    [...released, ...unitIds(preparingSeeds, "runtime")],
    [
      unitIds(nodes, "restore-check"),
      unitIds(nodes, "restore-stop"),
      unitIds(others, "restore-data"),
      unitIds(seeds, "restore-data"),
    ],
  );
  if (restoration === undefined) return;
  for (const id of foundationUnits(features, spec).filter((id) => !early.has(id))) {
    order.set(id, [...(order.get(id) ?? []), ...last]);
  }

  // The others join the seed, and etcd takes one learner at a time.
  const members = [...seeds, ...others].filter((node) => !isUp(node, "etcd"));
  for (const [index, node] of members.entries()) {
    const id = unitId(node, "etcd");
    order.set(id, [...(order.get(id) ?? []), ...unitIds(members.slice(0, index), "etcd")]);
  }
}
