import { isDeepStrictEqual } from "node:util";
import { plural } from "../text.ts";
import { code, names } from "./markup.ts";
import type { Stage } from "./order.ts";

const maxTurns = 8;

/** A numbered list. What repeats from node to node takes one line, however many nodes there are. */
export function restartList(stages: readonly Stage[]): string[] {
  const visits = runsOf(stages, ({ nodes }) => nodes).map((run) => ({
    nodes: run[0].nodes,
    work: run.map(describe).join(", then "),
  }));
  return runsOf(visits, ({ work }) => work).map(
    (run, index) => `${index + 1}. ${run[0].work} on ${turns(run.map(({ nodes }) => nodes))}`,
  );
}

function describe({ units, drains }: Stage): string {
  const work = units.map((unit) => (unit === "reboot" ? "**reboot**" : code(unit))).join(" and ");
  return drains ? `**drain**, ${work}` : work;
}

function turns(waves: readonly (readonly string[])[]): string {
  const texts = waves.map((nodes) =>
    nodes.length > 1 ? `(${names(nodes, code, 4)})` : names(nodes),
  );
  if (texts.length <= maxTurns) return texts.join(" → ");
  const ends = [...texts.slice(0, 4), "…", ...texts.slice(-1)].join(" → ");
  return `${ends}: ${plural(waves.flat().length, "node")} in ${waves.length} turns`;
}

/** Groups adjacent items that have an equal key. */
function runsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && isDeepStrictEqual(keyOf(run[0]), keyOf(item))) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
