import { controlPlaneNodes, type NodeSpec, type Spec, workerNodes } from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";
import { orderRestore, orderSleep } from "./order-steps.ts";
import type { Situation } from "./situation.ts";
import { chain, step, type StepName, type UnitId, unitId } from "./unit-id.ts";
import { wavesOf, withCanaries } from "./waves.ts";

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
  const { isUp, isUnknown, lacksBackend } = situation;
  const order = orderStarts(spec, situation);
  const controlPlane = controlPlaneNodes(spec).map((node) => [node]);
  const isInDoubt = (node: NodeSpec, units: UnitName[]): boolean =>
    units.some((unit) => isUnknown(node, unit));
  // What may be down goes first, since a healthy one could not be spared before it.
  const unknownFirst = (...units: UnitName[]): NodeSpec[][] =>
    controlPlaneNodes(spec)
      .toSorted((a, b) => Number(isInDoubt(b, units)) - Number(isInDoubt(a, units)))
      .map((node) => [node]);
  const oneByOne = (...units: UnitName[]): UnitId[][] =>
    unknownFirst(...units).map((node) => step(node, ...units));

  const workerUnits = layers.worker.flat();
  const workers = wavesOf(spec, workerNodes(spec), situation, (node) =>
    isInDoubt(node, workerUnits),
  );
  const everyone = [...controlPlane, ...workers];
  const release = releaseTurns(spec, situation);
  // A host checks its new scripts against the cluster, which must hold still meanwhile.
  const released = release.at(-1) ?? [];
  const holders = addressHolders(spec);
  const runningHolders = unknownFirst("floating-address")
    .flat()
    .filter((node) => holders.includes(node) && isUp(node, "floating-address"));
  const learns = (node: NodeSpec): boolean => isUp(node, "balancer") && lacksBackend(node);
  const learners = [
    ...unknownFirst("balancer"),
    ...withCanaries(workers, (node) => (learns(node) ? ["balancer"] : []), situation),
  ].map((wave) => wave.filter(learns));
  const rolling = (node: NodeSpec): UnitName[] =>
    workerUnits.filter(
      (unit) => !order.has(unitId(node, unit)) && !(unit === "balancer" && learns(node)),
    );

  const controllers = (node: NodeSpec[]): UnitId[][] => {
    const both = step(node, "kube-controller-manager", "kube-scheduler");
    // A maintenance restart takes one pod at a time.
    return spec.maintenance.restartedAt === undefined ? [both] : both.map((id) => [id]);
  };

  const foundation = chain(
    order,
    [...order.keys(), ...released],
    [
      // Once a host has noted a restore, the loss of the seed cannot bring it on again.
      ...controlPlane.map((node) => step(node, ...restoreSteps(spec))),
      // Balancers learn of new API servers before the old ones restart, and forget others after.
      ...learners.map((wave) => step(wave, "balancer")),
      ...oneByOne("runtime"),
      ...oneByOne("etcd"),
      ...unknownFirst("kube-apiserver").map((node) => step(node, "kube-apiserver", "kubectl")),
      ...unknownFirst("kube-controller-manager", "kube-scheduler").flatMap(controllers),
      ...unknownFirst("kubelet", "balancer").flatMap((node) => [
        step(node, "kubelet"),
        step(node, "balancer"),
      ]),
      // A newcomer that the holder does not yet send adverts to would take the address as well.
      ...runningHolders.map((node) => step([node], "floating-address")),
      step(holders, "floating-address"),
      ...withCanaries(workers, rolling, situation).flatMap((wave) =>
        layers.worker.map((layer) => step(wave, ...layer)),
      ),
      ...workers.map((wave) => step(wave, ...restoreSteps(spec))),
      ...everyone.flatMap((wave) => rebootSteps(spec).map((name) => step(wave, name))),
    ],
  );

  if (spec.restore !== undefined) orderRestore(order, spec, situation, released);
  chain(order, [], release);
  chain(order, foundation, [step(controlPlaneNodes(spec), "backup")]);

  // The stack holds these back: two until the API is up, the others until the add-ons are.
  const inTurn = (unit: UnitName | StepName): UnitId[][] =>
    controlPlane.map((node) => step(node, unit));
  const roster = chain(order, [], inTurn("roster"));
  if (spec.network.cni !== "none") {
    // The first roster does the work that the network needs.
    chain(
      order,
      inTurn("roster")[0] ?? [],
      networkTurns(spec, situation).map((nodes) => step(nodes, "pod-network")),
    );
  }
  const restarts = spec.maintenance.restartedAt === undefined ? [] : inTurn("restart").slice(0, 1);
  chain(order, roster, [...inTurn("rotation"), ...restarts]);
  if (spec.hibernated) orderSleep(order, spec);
  return order;
}

function orderStarts(
  spec: Spec,
  { isUp, isUnknown, keepsItsTurn, isNew }: Situation,
): Map<UnitId, UnitId[]> {
  const order = new Map<UnitId, UnitId[]>();
  const down = (unit: UnitName): UnitId[] =>
    controlPlaneNodes(spec).flatMap((node) => (isUp(node, unit) ? [] : [unitId(node, unit)]));
  let previousRoll: UnitId[] = [];
  let previousUnknown: UnitId[] = [];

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
        } else if (height < top && isUnknown(node, unit) && !keepsItsTurn(node, unit)) {
          // It may be why the Unit above it is down, which could then not start before it.
          order.set(id, [...below, ...previousUnknown]);
          previousUnknown = [id];
        }
      }
      below.push(...step([node], ...units).filter((id) => order.has(id)));
    }
  }
  return order;
}

/** Timers run new scripts within seconds, so a release rolls. Other hosts have no turn to wait for. */
function releaseTurns(spec: Spec, situation: Situation): UnitId[][] {
  const { changesRelease } = situation;
  const controlPlane = controlPlaneNodes(spec).filter(changesRelease);
  const waves = wavesOf(spec, workerNodes(spec).filter(changesRelease), situation);
  return [...controlPlane.map((node) => [node]), ...waves].map((nodes) => step(nodes, "scripts"));
}

function networkTurns(spec: Spec, situation: Situation): NodeSpec[][] {
  const isUp = (node: NodeSpec): boolean => situation.isUp(node, "pod-network");
  const isUnknown = (node: NodeSpec): boolean => situation.isUnknown(node, "pod-network");
  const careful = (waves: NodeSpec[][]): NodeSpec[][] =>
    withCanaries(waves, () => ["pod-network"], situation);
  const unconnected = spec.nodes.filter((node) => !isUp(node));
  const controlPlane = controlPlaneNodes(spec)
    .filter(isUp)
    .toSorted((a, b) => Number(isUnknown(b)) - Number(isUnknown(a)))
    .map((node) => [node]);
  const workers = wavesOf(spec, workerNodes(spec), situation, isUnknown).map((wave) =>
    wave.filter(isUp),
  );
  if (situation.changesMtu) return [unconnected, ...controlPlane, ...careful(workers)];

  // Learning of other nodes interrupts nothing, so one node goes first and then all the rest.
  const waves = [...controlPlane, ...workers];
  const healthy = waves.flat().filter((node) => !isUnknown(node));
  const unknown = waves.map((wave) => wave.filter(isUnknown));
  return [unconnected, ...careful([...unknown, healthy.slice(0, 1), healthy.slice(1)])];
}
