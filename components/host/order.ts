import {
  controlPlaneNodes,
  type NodeSpec,
  type Spec,
  waveSize,
  workerNodes,
} from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";
import { orderRestore, orderSleep } from "./order-steps.ts";
import type { Situation } from "./situation.ts";
import { chain, step, type StepName, type UnitId, unitId } from "./unit-id.ts";

export { type StepName, type UnitId, unitId };
export type Order = ReadonlyMap<UnitId, readonly UnitId[]>;

/** The Units that make the API, bottom up. On one host, each needs the layers before its own. */
const layers: Record<NodeSpec["role"], UnitName[][]> = {
  "control-plane": [
    ["runtime"],
    ["kubelet", "kubectl"],
    ["etcd", "balancer"],
    ["kube-apiserver"],
    ["kube-controller-manager", "kube-scheduler"],
  ],
  worker: [["runtime"], ["kubelet"], ["balancer"]],
};

export function foundationUnits(spec: Spec): UnitId[] {
  return [
    ...spec.nodes.flatMap((node) =>
      step([node], ...layers[node.role].flat(), ...restoreSteps(spec), ...rebootSteps(spec)),
    ),
    ...step(addressHolders(spec), "floating-address"),
  ];
}

function addressHolders(spec: Spec): readonly NodeSpec[] {
  return spec.api.floatingAddress === undefined ? [] : controlPlaneNodes(spec);
}

function restoreSteps({ restore }: Spec): StepName[] {
  return restore === undefined ? [] : ["restore"];
}

function rebootSteps({ maintenance }: Spec): StepName[] {
  return maintenance.rebootedAt === undefined ? [] : ["reboot", "resume"];
}

/** For each Unit, the Units that must be done before it. What is down starts; the rest then rolls. */
export function orderUnits(spec: Spec, situation: Situation): Order {
  const { isUp, lacksBackend } = situation;
  const order = orderStarts(spec, situation);
  const controlPlane = controlPlaneNodes(spec).map((node) => [node]);
  const workers = wavesOf(spec, situation);
  const everyone = [...controlPlane, ...workers];
  const holders = addressHolders(spec);
  const runningHolders = holders.filter((node) => isUp(node, "floating-address"));
  const learners = (wave: NodeSpec[]): NodeSpec[] =>
    wave.filter((node) => isUp(node, "balancer") && lacksBackend(node));

  const controllers = (node: NodeSpec[]): UnitId[][] => {
    const both = step(node, "kube-controller-manager", "kube-scheduler");
    // A maintenance restart takes one pod at a time.
    return spec.maintenance.restartedAt === undefined ? [both] : both.map((id) => [id]);
  };

  const foundation = chain(
    order,
    [...order.keys()],
    [
      // Once a host has noted a restore, the loss of the seed cannot bring it on again.
      ...controlPlane.map((node) => step(node, ...restoreSteps(spec))),
      // Balancers learn of new API servers before the old ones restart, and forget others after.
      ...everyone.map((wave) => step(learners(wave), "balancer")),
      ...controlPlane.map((node) => step(node, "runtime")),
      ...controlPlane.map((node) => step(node, "etcd")),
      ...controlPlane.map((node) => step(node, "kube-apiserver", "kubectl")),
      ...controlPlane.flatMap(controllers),
      ...controlPlane.flatMap((node) => [step(node, "kubelet"), step(node, "balancer")]),
      // A newcomer that the holder does not yet send adverts to would take the address as well.
      ...runningHolders.map((node) => step([node], "floating-address")),
      step(holders, "floating-address"),
      ...workers.flatMap((wave) => layers.worker.map((layer) => step(wave, ...layer))),
      ...workers.map((wave) => step(wave, ...restoreSteps(spec))),
      ...everyone.flatMap((wave) => rebootSteps(spec).map((name) => step(wave, name))),
    ],
  );

  if (spec.restore !== undefined) orderRestore(order, spec, situation);
  chain(order, foundation, [step(controlPlaneNodes(spec), "backup")]);

  // The stack holds these back: two until the API is up, the others until the add-ons are.
  const inTurn = (unit: UnitName | StepName): UnitId[][] =>
    controlPlane.map((node) => step(node, unit));
  const roster = chain(order, [], inTurn("roster"));
  if (spec.network.cni !== "none") {
    const unconnected = spec.nodes.filter((node) => !isUp(node, "pod-network"));
    // Learning of other nodes interrupts nothing, so one node goes first and then all the rest.
    const connected = everyone.flat().filter((node) => isUp(node, "pod-network"));
    const roll = situation.changesMtu ? everyone : [connected.slice(0, 1), connected];
    const turns = [unconnected, ...roll];
    // The first roster does the work that the network needs.
    chain(
      order,
      inTurn("roster")[0] ?? [],
      turns.map((nodes) => step(nodes, "pod-network")),
    );
  }
  const restarts = spec.maintenance.restartedAt === undefined ? [] : inTurn("restart").slice(0, 1);
  chain(order, roster, [...inTurn("rotation"), ...restarts]);
  if (spec.hibernated) orderSleep(order, spec);
  return order;
}

function orderStarts(spec: Spec, { isUp, keepsItsTurn, isNew }: Situation): Map<UnitId, UnitId[]> {
  const order = new Map<UnitId, UnitId[]>();
  const down = (unit: UnitName): UnitId[] =>
    controlPlaneNodes(spec).flatMap((node) => (isUp(node, unit) ? [] : [unitId(node, unit)]));
  let previousRoll: UnitId[] = [];

  for (const node of spec.nodes) {
    // A host without a kubelet only notes the request, so it must get it before it has one.
    const notes = isNew(node) ? rebootSteps(spec).map((name) => step([node], name)) : [];
    const below = [...chain(order, [], notes)];
    const isDown = (unit: UnitName): boolean => !isUp(node, unit);
    const held = layers[node.role].findIndex((units) =>
      units.some((unit) => isDown(unit) && keepsItsTurn(node, unit)),
    );
    const starting = layers[node.role].slice(0, held < 0 ? undefined : held);
    const top = starting.findLastIndex((units) => units.some(isDown));
    for (const [height, units] of starting.entries()) {
      for (const unit of units) {
        const id = unitId(node, unit);
        const mayHoldTheCure = height < top && (unit === "runtime" || unit === "kubelet");
        if (isDown(unit)) {
          // API servers need etcd's quorum. A kubelet that finds no API server backs off.
          const isWorkerKubelet = unit === "kubelet" && node.role === "worker";
          const elsewhere = unit === "kube-apiserver" ? down("etcd") : [];
          order.set(id, [...below, ...(isWorkerKubelet ? down("kube-apiserver") : elsewhere)]);
        } else if (mayHoldTheCure && !keepsItsTurn(node, unit)) {
          // The edit that repairs a pod may be theirs, such as a mirror. They still go in series.
          order.set(id, [...below, ...previousRoll]);
          previousRoll = [id];
        }
      }
      below.push(...step([node], ...units).filter((id) => order.has(id)));
    }
  }
  return order;
}

const counting = new Intl.Collator("en", { numeric: true });

/**
 * One worker goes alone, so that a bad change stops there. One that is away would prove nothing.
 * A worker with the next number joins the last wave: each Unit that shifts would cost a checkpoint.
 */
function wavesOf(spec: Spec, { isSurveyed }: Situation): NodeSpec[][] {
  const size = waveSize(spec);
  const workers = workerNodes(spec).toSorted(
    (a, b) => Number(isSurveyed(b)) - Number(isSurveyed(a)) || counting.compare(a.name, b.name),
  );
  return [...Map.groupBy(workers, (_, index) => Math.ceil(index / size)).values()];
}
