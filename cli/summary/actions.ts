// Foretells what components/host/converge.sh and the drivers will do with a command's new inputs.
import { posix } from "node:path";
import { isNewResourcePolicy } from "../../components/host/resource-policy.ts";
import { filesIn, type HostCommand } from "./host-commands.ts";

/** `apply` changes files under no process. `rerun` runs a command that finds nothing to do. */
export type Action = "start" | "restart" | "reboot" | "reload" | "apply" | "remove" | "rerun";

/** Any other Unit counts as having a process, which is the careful guess for a new one. */
const withoutProcess = ["scripts", "kubectl", "backup", "rotation", "roster", "pod-network"];
/** These Units install a program, whose version is one of their settings. */
const withProgram = ["kubelet", "runtime"];
const reloading = ["balancer", "floating-address"];
/** A Unit's programs that no running process is. */
const tools = /^(containerd-shim.*|ctr|runc|crictl|bridge|host-local|loopback|portmap|etcd[cu]tl)$/;
/** Commands that have no files. `events.ts` tells of them. */
const isStep = (unit: string): boolean =>
  /^(machine|etcd-seed|firewall-admission|resume|restart|restore.*|revocations.*|sleep.*|.*-removal)$/.test(
    unit,
  );

export function actionOf(command: HostCommand): Action | undefined {
  const { step, unit, reason, files, hasNewWords } = command;
  if (isStep(unit)) return undefined;
  if (step.op === "delete") return unit === "reboot" ? undefined : "remove";
  // A command that waits for its host has no script.
  if (step.after.create === undefined) return undefined;
  if (unit === "reboot") return reboots(command) ? "reboot" : undefined;
  if (unit === "credentials") {
    const isChanged = hasNewWords || reason !== undefined || step.changedKeys.includes("stdin");
    return isChanged ? "apply" : "rerun";
  }

  const effects = effectsOf(command);
  const isChanged = effects.length > 0 || files.length > 0 || reason !== undefined;
  if (withoutProcess.includes(unit)) return isChanged ? "apply" : "rerun";
  if (step.before.create === undefined || isDown(command)) return "start";
  if (effects.includes("restart")) return "restart";
  if (effects.includes("reload") && reloading.includes(unit)) return "reload";
  return isChanged ? "apply" : "rerun";
}

/** Whether the node is drained before this command's restart. */
export function needsDrain(command: HostCommand): boolean {
  const minorOf = (version = ""): string => version.split(".", 2).join(".");
  const [before, after] = versionsOf(command);
  return command.unit === "reboot" || minorOf(before) !== minorOf(after) || hasNewPolicy(command);
}

function hasNewPolicy({ unit, step }: HostCommand): boolean {
  const textsIn = (bundle: unknown): Map<string, string> =>
    new Map([...filesIn(bundle)].map(([path, { content }]) => [path, content]));
  return (
    unit === "kubelet" && isNewResourcePolicy(textsIn(step.before.stdin), textsIn(step.after.stdin))
  );
}

/** Whether the survey found the host at fault, as opposed to a duty or a request. */
export function hasDrifted({ step, unit, reason }: HostCommand): boolean {
  const isFault = reason !== undefined && !reason.startsWith("etcd lets ");
  return isFault && !isStep(unit) && unit !== "reboot" && step.before.create !== undefined;
}

function reboots({ reason, hasNewWords }: HostCommand): boolean {
  return reason === undefined ? hasNewWords : reason.includes("drains");
}

function isDown({ unit, reason = "" }: HostCommand): boolean {
  if (reason.includes(`${unit}.yaml was deleted`)) return true;
  return reason.startsWith(`${unit} `) && !/^\S+ (was|does not run|goes back) /.test(reason);
}

function effectsOf(command: HostCommand): string[] {
  const { files, hasNewWords, isOpaque } = command;
  const [before, after] = versionsOf(command);
  return [
    ...files.map((file) => (file.after ?? file.before)?.effect ?? "restart"),
    ...(hasNewWords || isOpaque || before !== after ? ["restart"] : []),
    ...repairEffects(command),
  ];
}

function repairEffects({ step, reason = "" }: HostCommand): string[] {
  // A Unit of unknown health restarts, in its turn, unless it passes the check then.
  const restarting =
    /left unfinished|second manifest|does not run from|goes back|^the health of |the reservation of /;
  if (restarting.test(reason)) return ["restart"];
  return [...reason.matchAll(/(\S+) was (?:edited on|deleted from) the host/g)].flatMap(
    ([, name = ""]) => {
      const files = [...filesIn(step.after.stdin)].filter(
        ([path]) => posix.basename(path) === name,
      );
      // What is not in the bundle is a credential or a program.
      if (files.length === 0) return tools.test(name) ? "none" : "restart";
      return files.map(([, { effect }]) => effect);
    },
  );
}

function versionsOf({ unit, files }: HostCommand): (string | undefined)[] {
  const settings = files.find(({ path }) => path.endsWith(`/settings/${unit}.env`));
  if (settings === undefined || !withProgram.includes(unit)) return [];
  return [settings.before, settings.after].map(
    (file) => /^VERSION=(.*)$/m.exec(file?.content ?? "")?.[1],
  );
}
