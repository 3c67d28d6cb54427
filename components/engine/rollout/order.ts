import { controlPlaneNodes, type NodeSpec, type Spec, workerNodes } from "../../spec/index.ts";
import { activeFeatures } from "../active-features.ts";
import type { Feature, Features } from "../feature.ts";
import { type CommandType, isIn, nodesIn } from "../unit/command-types.ts";
import type { OrderInputs } from "./order-inputs.ts";
import { type Phase, phases } from "./phases.ts";
import { chain, type Rollout, type Turn } from "./rollout.ts";
import { orderStarts } from "./starts.ts";
import { type UnitId, unitId, unitIds } from "./unit-id.ts";
import { controlPlaneInTurn, wavesOf, withCanaries } from "./waves.ts";

/** For each command, the commands that must be done before it. */
export type Order = ReadonlyMap<UnitId, Turn>;

function commandsIn(features: Features, ...wanted: CommandType["phase"][]): CommandType[] {
  const all = features.flatMap(({ units = [], steps = [] }) => [...units, ...steps]);
  return wanted.flatMap((each) => all.filter(({ phase }) => phase === each));
}

const idsOf = (spec: Spec, commands: readonly CommandType[]): UnitId[] =>
  commands.flatMap(({ name, nodes }) => unitIds(nodesIn(nodes, spec), name));

/** The commands of the roll, which make up the nodes and the API. */
export function foundationUnits(features: Features, spec: Spec): UnitId[] {
  return idsOf(spec, commandsIn(activeFeatures(features, spec), ...phases));
}

/** What is down starts; the rest then rolls; and what needs the API follows. */
export function orderUnits(inputs: OrderInputs): Order {
  const { spec } = inputs;
  const features = activeFeatures(inputs.features, spec);
  const release = releaseTurns(inputs);
  const waves = wavesOf(inputs, workerNodes(spec), ...namesOf(workersCommands(features)));
  const rollout: Rollout = { ...inputs, order: new Map(), waves, released: release.at(-1) ?? [] };

  orderStarts(rollout);
  let last: Turn = [...rollout.order.keys(), ...rollout.released];
  for (const phase of phases) {
    const own = features.flatMap(({ turns }) => turns?.[phase]?.(rollout) ?? []);
    last = chain(rollout, last, own);
    last = chain(rollout, last, usualTurns(rollout, features, phase));
  }
  chain(rollout, last, [idsOf(spec, commandsIn(features, "after-roll"))]);
  for (const { order } of features) order?.(rollout);
  chain(rollout, [], release);
  return rollout.order;
}

const namesOf = (commands: readonly CommandType[]): string[] => commands.map(({ name }) => name);

function workersCommands(features: Features): CommandType[] {
  return commandsIn(features, ...phases.slice(0, phases.indexOf("workers") + 1)).filter(
    ({ nodes }) => nodes === "all" || nodes === "workers",
  );
}

function usualTurns(rollout: Rollout, features: readonly Feature[], phase: Phase): Turn[] {
  const { spec, order, waves } = rollout;
  if (phase === "maintenance") {
    const everyone = [...controlPlaneNodes(spec).map((node) => [node]), ...waves];
    return features.flatMap((feature) => turnsOf(spec, everyone, commandsIn([feature], phase)));
  }
  const commands = commandsIn(features, phase);
  const withProcess = namesOf(commands.filter((command) => "process" in command));
  const controlPlane = controlPlaneInTurn(rollout, ...withProcess).map((node) => [node]);
  const onControlPlane = turnsOf(spec, controlPlane, commands);
  if (phase !== "workers") return onControlPlane;

  const onWorkers = workersCommands(features);
  const rolling = (node: NodeSpec): string[] =>
    namesOf(onWorkers).filter((name) => !order.has(unitId(node, name)));
  return [...onControlPlane, ...turnsOf(spec, withCanaries(waves, rolling, rollout), onWorkers)];
}

/** One group of nodes after another, and on each of them one command after another. */
function turnsOf(spec: Spec, groups: readonly NodeSpec[][], commands: CommandType[]): Turn[] {
  return groups.flatMap((group) => {
    const turns: UnitId[][] = [];
    for (const { name, nodes, sharesTurn } of commands) {
      const ids = unitIds(
        group.filter((node) => isIn(nodes, spec, node)),
        name,
      );
      turns.push([...(sharesTurn?.(spec) ? (turns.pop() ?? []) : []), ...ids]);
    }
    return turns;
  });
}

/** Timers run new scripts within seconds, so a release rolls. Other hosts have no turn to wait for. */
function releaseTurns(inputs: OrderInputs): Turn[] {
  const { spec, changesRelease } = inputs;
  const controlPlane = controlPlaneNodes(spec).filter(changesRelease);
  const waves = wavesOf(inputs, workerNodes(spec).filter(changesRelease));
  return [...controlPlane.map((node) => [node]), ...waves].map((nodes) =>
    unitIds(nodes, "scripts"),
  );
}
