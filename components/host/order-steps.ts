// Where the steps of a restore and of a hibernation go among the Units.
import { controlPlaneNodes, type Spec, workerNodes } from "../spec/index.ts";
import type { Situation } from "./situation.ts";
import { chain, step, type UnitId, unitId } from "./unit-id.ts";

/** The snapshot is checked, every member stops, and the data is replaced. Only then do Units go. */
export function orderRestore(
  order: Map<UnitId, UnitId[]>,
  spec: Spec,
  situation: Situation,
  released: UnitId[],
): void {
  const { restoration, isUp, isNew } = situation;
  const nodes = controlPlaneNodes(spec);
  const seeds = nodes.filter((node) => node === restoration?.seed);
  const others = nodes.filter((node) => node !== restoration?.seed);
  // A blank host is prepared first, since the check needs its packages.
  const preparing = spec.nodes.filter((node) => !isUp(node, "runtime"));
  const early = [
    ...step(preparing, "runtime"),
    ...step(preparing.filter(isNew), "reboot", "resume"),
  ];

  const later = [...order].filter(([id]) => !early.includes(id));
  const last = chain(
    order,
    [
      ...released,
      ...step(
        preparing.filter((node) => seeds.includes(node)),
        "runtime",
      ),
    ],
    [
      step(nodes, "restore-check"),
      step(nodes, "restore-stop"),
      step(others, "restore-data"),
      step(seeds, "restore-data"),
    ],
  );
  if (restoration === undefined) return;
  for (const [id, before] of later) order.set(id, [...before, ...last]);

  // The others join the seed, and etcd takes one learner at a time.
  const members = [...seeds, ...others].filter((node) => !isUp(node, "etcd"));
  for (const [index, node] of members.entries()) {
    const id = unitId(node, "etcd");
    order.set(id, [...(order.get(id) ?? []), ...step(members.slice(0, index), "etcd")]);
  }
}

/** The controllers go before the workers, so that none is taken for dead. etcd goes last. */
export function orderSleep(order: Map<UnitId, UnitId[]>, spec: Spec): void {
  const nodes = controlPlaneNodes(spec);
  chain(
    order,
    [],
    [
      step(nodes.slice(0, 1), "sleep-workloads"),
      step(nodes, "sleep-controllers"),
      step(workerNodes(spec), "sleep"),
      step(nodes, "sleep-api"),
      step(nodes, "sleep"),
    ],
  );
}
