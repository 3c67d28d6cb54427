// Which nodes take a change together, and which take it alone.
import { controlPlaneNodes, type NodeSpec, waveSize } from "../../spec/index.ts";
import type { OrderInputs } from "./order-inputs.ts";

const counting = new Intl.Collator("en", { numeric: true });

/** What may be down goes first, since a healthy one could not be spared before it. */
function mayBeDown({ isUnknown }: OrderInputs, units: string[]): (node: NodeSpec) => boolean {
  return (node) => units.some((unit) => isUnknown(node, unit));
}

/** The control-plane nodes, in the order in which they take a change of `units`. */
export function controlPlaneInTurn(inputs: OrderInputs, ...units: string[]): NodeSpec[] {
  const goesEarly = mayBeDown(inputs, units);
  return controlPlaneNodes(inputs.spec).toSorted(
    (a, b) => Number(goesEarly(b)) - Number(goesEarly(a)),
  );
}

/**
 * One worker goes alone, and then the others in waves. One that is away would prove nothing.
 * A worker with the next number joins the last wave: each Unit that shifts would cost a checkpoint.
 */
export function wavesOf(
  inputs: OrderInputs,
  workers: readonly NodeSpec[],
  ...units: string[]
): NodeSpec[][] {
  const { spec, facts } = inputs;
  const isSurveyed = ({ name }: NodeSpec): boolean => facts.has(name);
  const goesEarly = mayBeDown(inputs, units);
  const size = waveSize(spec);
  const sorted = workers.toSorted(
    (a, b) =>
      Number(isSurveyed(b)) - Number(isSurveyed(a)) ||
      Number(goesEarly(b)) - Number(goesEarly(a)) ||
      counting.compare(a.name, b.name),
  );
  return [...Map.groupBy(sorted, (_, index) => Math.ceil(index / size)).values()];
}

/**
 * Has the first node that takes each change go alone, just before the rest of its wave, so that a
 * bad change stops there. `unitsOf` gives the node's Units that roll in these waves.
 */
export function withCanaries(
  waves: readonly NodeSpec[][],
  unitsOf: (node: NodeSpec) => string[],
  { changeOf, isUp, isUnknown }: OrderInputs,
): NodeSpec[][] {
  const tried = new Set<string>();
  const isCanary = (node: NodeSpec): boolean => {
    const count = tried.size;
    for (const unit of unitsOf(node)) {
      const change = changeOf(node, unit);
      // A gate fails on what got worse, so a Unit that was unwell proves little for a healthy one.
      const isHealthy = isUp(node, unit) && !isUnknown(node, unit);
      if (change !== undefined) tried.add(JSON.stringify([unit, isHealthy, change]));
    }
    return tried.size > count;
  };
  return waves.flatMap((wave) => {
    const canaries = wave.filter(isCanary);
    const rest = wave.filter((node) => !canaries.includes(node));
    return [...canaries.map((node) => [node]), rest].filter(({ length }) => length > 0);
  });
}
