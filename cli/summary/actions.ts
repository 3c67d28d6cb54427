// Predicts what converge.sh and the drivers will do with a command's new inputs.
import type { Process } from "../../components/engine/unit/command-types.ts";
import type { Files } from "../../components/engine/unit/file-set.ts";
import { filesIn, type HostCommand } from "./host-commands.ts";

/** `apply` changes files but no process. `rerun` runs a command that finds nothing to do. */
export type Action = "start" | "restart" | "reboot" | "reload" | "apply" | "remove" | "rerun";

/** Commands without files are steps, which `events.ts` reports. */
const hasFiles = ({ unit, type }: HostCommand): boolean =>
  unit === "scripts" || unit === "credentials" || (type !== undefined && "render" in type);

const processOf = ({ type }: HostCommand): Process | undefined =>
  type && "process" in type ? type.process : undefined;

export const isReboot = ({ type }: HostCommand): boolean =>
  type !== undefined && "rebootsHost" in type && type.rebootsHost === true;

export function actionOf(command: HostCommand): Action | undefined {
  const { step, unit, reason, files, hasNewWords, isOpaque } = command;
  if (step.op === "delete") return hasFiles(command) ? "remove" : undefined;
  // A command that waits for its host has no script.
  if (step.after.create === undefined) return undefined;
  if (isReboot(command))
    return (reason ? reason.code === "reboot" : hasNewWords) ? "reboot" : undefined;
  if (!hasFiles(command)) return undefined;

  const mayHaveNewFiles = unit === "credentials" ? step.changedKeys.includes("stdin") : isOpaque;
  const effects = [
    ...files.map((file) => (file.after ?? file.before)?.effect),
    ...(hasNewWords || mayHaveNewFiles || impactOf(command) ? ["restart"] : []),
    ...(reason ? [reason.code] : []),
  ];
  const process = processOf(command);
  if (process) {
    if (step.before.create === undefined || reason?.code === "start") return "start";
    if (effects.includes("restart")) return "restart";
    if (effects.includes("reload") && process.reloads) return "reload";
  }
  return effects.length > 0 ? "apply" : "rerun";
}

/** Whether the node is drained before this command's restart. */
export function needsDrain(command: HostCommand): boolean {
  return isReboot(command) || impactOf(command) === "drain";
}

function impactOf(command: HostCommand): "restart" | "drain" | undefined {
  const { step, files } = command;
  const textsIn = (stdin: unknown): Files =>
    new Map([...filesIn(stdin)].map(([path, { content }]) => [path, content]));
  if (files.length === 0) return undefined;
  return processOf(command)?.impactOf?.(textsIn(step.before.stdin), textsIn(step.after.stdin));
}

/** Whether the survey found the host at fault, as opposed to a request. */
export function hasDrifted(command: HostCommand): boolean {
  const { step, reason } = command;
  const isFault = reason !== undefined && reason.code !== "request";
  return isFault && hasFiles(command) && step.before.create !== undefined;
}
