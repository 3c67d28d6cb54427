import { compareNames } from "../text.ts";
import type { HostCommand } from "./host-commands.ts";

/** What restarts side by side. The next stage of its cluster waits until all of it is healthy. */
export interface Stage {
  readonly cluster: string;
  readonly units: readonly string[];
  readonly nodes: readonly string[];
  readonly drains: boolean;
}

/**
 * A preview leaves out unchanged Units, and so most of the chain that orders the others. But Pulumi
 * lists a resource after all that it waits for, and the roll is one chain: two of its Units run side
 * by side if they wait for the same ones, and else in the order listed.
 */
export function stagesOf(
  rolling: readonly HostCommand[],
  drains: (command: HostCommand) => boolean,
  isInRoll: (name: string) => boolean,
): Stage[] {
  const gateOf = ({ step }: HostCommand): string =>
    [...new Set(step.follows.filter(isInRoll))].sort().join(" ");
  return [...Map.groupBy(rolling, ({ cluster }) => cluster)].flatMap(([cluster, commands]) =>
    [...Map.groupBy(commands, gateOf).values()].map((together) => ({
      cluster,
      units: sortedNames(together.map(({ unit }) => unit)),
      nodes: sortedNames(together.map(({ node }) => node)),
      drains: together.some(drains),
    })),
  );
}

/** The turns in which hosts that have scripts take another release's. */
export function releaseStagesOf(commands: readonly HostCommand[]): Stage[] {
  const installerIn = (command: unknown): string | undefined =>
    /\/installers\/(\w+)/.exec(String(command))?.[1];
  const changing = commands.filter(({ unit, step: { before, after } }) => {
    const [old, next] = [before.create, after.create].map(installerIn);
    return unit === "scripts" && old !== undefined && next !== undefined && old !== next;
  });
  const isScripts = (name: string): boolean => name.endsWith("/scripts");
  return stagesOf(changing, () => false, isScripts);
}

/** Each once, with worker-2 before worker-10. */
export function sortedNames(names: Iterable<string>): string[] {
  return [...new Set(names)].sort(compareNames);
}
