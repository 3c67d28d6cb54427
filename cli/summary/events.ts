import type { Features, PlannedCommand, SummaryEvent } from "../../components/engine/feature.ts";
import type { HostCommand } from "./host-commands.ts";
import { sortedNames } from "./order.ts";
import { commandType, ownSteps, type Step } from "./preview.ts";

/** What happens to whole nodes or to the cluster. */
export interface Event {
  readonly kind: string;
  readonly nodes: readonly string[];
}

/** Each event's text by its kind, the most severe first. */
export function eventTextsOf(features: Features): Map<string, string> {
  const events = features.flatMap(({ events = [] }) => events);
  const ofFeatures = (wanted: SummaryEvent["gravity"]): [string, string][] =>
    events.flatMap(({ kind, text, gravity }) => (gravity === wanted ? [[kind, text]] : []));
  return new Map([
    ["destroy", "**The cluster is destroyed**, and its hosts are cleaned"],
    ...ofFeatures("loses-data"),
    ...ofFeatures("stops-the-cluster"),
    ["leave", "**Nodes leave**, and their hosts are cleaned"],
    ["lose", "Nodes are given up as lost, and their hosts are not touched"],
    ["unprotect", "**Deletion protection is turned off**, so `pulumi destroy` will work"],
    ...ofFeatures("routine"),
    ["create", "A new cluster is built"],
    ["join", "Nodes join"],
  ]);
}

export function eventsOf(
  features: Features,
  steps: readonly Step[],
  commands: readonly HostCommand[],
): Event[] {
  const clustersWith = (op: string): string[] =>
    steps
      .filter((step) => step.op === op && step.type === "keelson:index:Hosts")
      .map(({ name }) => name);
  const [created, destroyed] = [clustersWith("create"), clustersWith("delete")];
  const machines = commands.filter(({ unit }) => unit === "machine");
  const changing = new Set(
    machines.filter(({ step }) => ["create", "delete"].includes(step.op)).map(({ node }) => node),
  );

  const onHosts = new Map(commands.map((command) => [command.step, command]));
  const planned = steps
    .filter(({ isOurs, type }) => isOurs && type === commandType)
    .map((step): PlannedCommand => {
      const command = onHosts.get(step);
      return {
        name: step.name.replace(/.*\//, ""),
        op: step.op,
        runs: step.op !== "delete" && step.after.create !== undefined,
        hasReason: command?.reason !== undefined,
        hasNewWords: command?.hasNewWords ?? false,
        hasNewFiles: Boolean(command?.files.length),
        isInNewCluster: created.includes(command?.cluster ?? ""),
        nodeJoinsOrLeaves: changing.has(command?.node ?? ""),
      };
    });

  const byKind = Map.groupBy(machines, ({ step, cluster }) =>
    machineEvent(step, created.includes(cluster), destroyed.includes(cluster)),
  );
  for (const { kind, isShownBy } of features.flatMap(({ events = [] }) => events)) {
    if (planned.some(isShownBy)) byKind.set(kind, []);
  }
  const turnsOff = ({ before, after }: Step): boolean =>
    before.input === true && after.input === false;
  if (ownSteps(steps, "/deletionProtection").some(turnsOff)) byKind.set("unprotect", []);
  return [...eventTextsOf(features).keys()].flatMap((kind) => {
    const nodes = byKind.get(kind)?.map(({ node }) => node);
    return nodes ? [{ kind, nodes: sortedNames(nodes) }] : [];
  });
}

/** A lost node's `machine` has no teardown. */
function machineEvent(step: Step, isNew: boolean, isDestroyed: boolean): string | undefined {
  const [had, has] = [step.before.delete !== undefined, step.after.delete !== undefined];
  if (had === has) return undefined;
  if (has) return isNew ? "create" : "join";
  if (step.op !== "delete") return "lose";
  return isDestroyed ? "destroy" : "leave";
}
