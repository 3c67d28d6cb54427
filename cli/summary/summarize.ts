import type { Features } from "../../components/engine/feature.ts";
import { features as allFeatures } from "../../stacks/features.ts";
import { type Action, actionOf, hasDrifted, isReboot, needsDrain } from "./actions.ts";
import {
  type Certificate,
  certificatesOf,
  type Revocation,
  revocationsOf,
} from "./certificates.ts";
import { chartHooksOf } from "./chart-hooks.ts";
import { type Deletions, deletionsOf, objectsDeletedByName } from "./deletions.ts";
import { type Event, eventsOf } from "./events.ts";
import { type FileDiff, fileDiffsOf } from "./files.ts";
import { commandTypesOf, type HostCommand, hostCommandsOf } from "./host-commands.ts";
import { type Messages, messagesOf } from "./messages.ts";
import { type ObjectRepair, objectRepairsOf } from "./object-repairs.ts";
import { isObject, type ObjectChange, objectChangesOf, uncomparedObjects } from "./objects.ts";
import { isOnlyNode } from "./only-node.ts";
import { releaseStagesOf, sortedNames, type Stage, stagesOf } from "./order.ts";
import type { Preview } from "./preview.ts";
import { redactMessage } from "./redact.ts";

export interface UnitOnNodes {
  readonly unit: string;
  readonly nodes: readonly string[];
}

export interface Summary extends Messages {
  readonly stack: string | undefined;
  readonly outcome: "unchanged" | "changes" | "refused" | "failed";
  readonly deletions: Deletions;
  readonly events: readonly Event[];
  /** In order, and before the restarts: the hosts that get another release's scripts. */
  readonly release: readonly Stage[];
  /** In order. A reboot is the unit `reboot`. */
  readonly restarts: readonly Stage[];
  readonly drains: readonly string[];
  /** What else the hosts' commands do. */
  readonly units: Readonly<Record<Exclude<Action, "restart" | "reboot">, readonly UnitOnNodes[]>>;
  readonly certificates: readonly Certificate[];
  readonly revocations: readonly Revocation[];
  readonly drift: readonly (UnitOnNodes & { readonly reason: string })[];
  readonly objectRepairs: readonly ObjectRepair[];
  /** What has content that the preview could not compare. */
  readonly unknown: readonly string[];
  readonly files: readonly FileDiff[];
  readonly hooks: readonly string[];
  readonly objects: readonly ObjectChange[];
  /** The resources of a program that are not Keelson's. Their values are never shown. */
  readonly others: readonly { readonly op: string; readonly type: string; readonly name: string }[];
}

/** Operations that only repeat a `replace`, or change nothing. */
const ignoredOperations = /^(create-replacement|delete-replaced|same|read.*|refresh|discard.*)$/;

export function summarize(preview: Preview, features: Features = allFeatures): Summary {
  const messages = messagesOf(preview);
  const failure = failureOf(preview, messages);
  // A failed preview lists only some steps, which a reader would take for all.
  const steps = failure ? [] : preview.steps.filter(({ op }) => !ignoredOperations.test(op));
  const commands = hostCommandsOf(features, steps);
  const events = eventsOf(features, steps, commands);
  const nodesThat = (...kinds: string[]): string[] =>
    events.flatMap(({ kind, nodes }) => (kinds.includes(kind) ? nodes : []));

  const [gone, fresh] = [nodesThat("leave", "lose", "destroy"), nodesThat("join", "create")];
  const staying = commands.filter(
    (each) => !gone.includes(each.node) && !(isReboot(each) && fresh.includes(each.node)),
  );
  const actions = new Map(staying.map((command) => [command, actionOf(command)]));
  const doing = (...wanted: Action[]): HostCommand[] =>
    staying.filter((command) => wanted.some((action) => action === actions.get(command)));
  const rolling = doing("restart", "reboot");
  const isAlone = isOnlyNode(preview);
  const drains = (command: HostCommand): boolean =>
    needsDrain(command) && !isAlone(command.cluster);
  // A Unit also waits for what prepares its own host, wherever it is in the roll.
  const types = commandTypesOf(features);
  const isInRoll = (name: string): boolean => types.has(name.replace(/.*\//, ""));
  const isDestroyed = events.some(({ kind }) => kind === "destroy");
  const objects = objectChangesOf(steps, objectsDeletedByName(steps, events), isDestroyed);
  const revocations = revocationsOf(steps);
  const others = steps.filter(
    (step) => !step.isOurs && !isObject(step) && !/^pulumi:(pulumi|providers):/.test(step.type),
  );

  return {
    stack: preview.steps[0]?.stack,
    outcome: failure ?? (steps.length > 0 ? "changes" : "unchanged"),
    deletions: deletionsOf(gone, objects, revocations, others),
    ...messages,
    events,
    release: releaseStagesOf(staying),
    restarts: stagesOf(rolling, drains, isInRoll),
    drains: [
      ...new Set([...rolling.filter(drains).map(({ node }) => node), ...nodesThat("leave")]),
    ],
    units: {
      start: byUnit(doing("start")),
      reload: byUnit(doing("reload")),
      apply: byUnit(doing("apply")),
      remove: byUnit(doing("remove")),
      rerun: byUnit(doing("rerun")),
    },
    certificates: certificatesOf(steps),
    hooks: chartHooksOf(steps),
    revocations,
    drift: [...Map.groupBy(staying.filter(hasDrifted), ({ reason }) => reason?.text ?? "")].flatMap(
      ([reason, same]) => byUnit(same).map((each) => ({ ...each, reason: redactMessage(reason) })),
    ),
    objectRepairs: objectRepairsOf(steps),
    unknown: [
      ...staying
        .filter(({ unit, isOpaque }) => isOpaque && unit !== "credentials")
        .map(({ node, unit }) => `${node}/${unit}`),
      ...uncomparedObjects(steps),
    ],
    files: fileDiffsOf(doing("start", "restart", "reload", "apply")),
    objects,
    others: others.map(({ op, type, name }) => ({ op, type, name })),
  };
}

function failureOf(
  { changeSummary }: Preview,
  messages: Messages,
): "refused" | "failed" | undefined {
  if (messages.refusals.length > 0) return "refused";
  return messages.errors.length > 0 || changeSummary === undefined ? "failed" : undefined;
}

function byUnit(commands: readonly HostCommand[]): UnitOnNodes[] {
  return [...Map.groupBy(commands, ({ unit }) => unit)].map(([unit, same]) => ({
    unit,
    nodes: sortedNames(same.map(({ node }) => node)),
  }));
}
