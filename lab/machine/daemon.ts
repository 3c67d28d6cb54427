import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "../wait.ts";
import { type Argv, machineEnvironment } from "./command.ts";
import { readIfPresent, unlessGone, writeAtomically } from "./files.ts";

// A daemon is a process that outlives the command that started it. A folder stands for it, and
// holds its record and its log.

interface DaemonRecord {
  pid: number;
  /** Tells this process from any later one that is given the same pid. */
  birth: string;
}

const recordFile = (folder: string): string => join(folder, "process.json");
const logFile = (folder: string): string => join(folder, "log");

/** The fields of /proc/PID/stat that follow the state. A process that has exited has none. */
function fieldsIn(stat: string): string[] {
  // The second field is the program's name, which may hold spaces and parentheses.
  const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return state === "Z" || state === "X" ? [] : fields;
}

/** The start time in /proc/PID/stat, or undefined for a process that has exited. */
export function startTimeIn(stat: string): string | undefined {
  return fieldsIn(stat)[18];
}

function membersOf(group: number): string[] {
  return readdirSync("/proc")
    .filter((entry) => /^\d+$/.test(entry))
    .filter((pid) => fieldsIn(readIfPresent(`/proc/${pid}/stat`) ?? "")[1] === String(group));
}

function birthOf(pid: number): string | undefined {
  const startTime = startTimeIn(readIfPresent(`/proc/${pid}/stat`) ?? "");
  // Start times count from the boot, so they repeat after a reboot.
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return startTime && `${boot}/${startTime}`;
}

function liveRecord(folder: string): DaemonRecord | undefined {
  const text = readIfPresent(recordFile(folder));
  if (text === undefined) return undefined;
  const record = JSON.parse(text) as DaemonRecord;
  return birthOf(record.pid) === record.birth ? record : undefined;
}

export function isRunning(folder: string): boolean {
  return liveRecord(folder) !== undefined;
}

/** Fails with the end of the daemon's log if it has exited. */
export function requireRunning(folder: string, name: string): void {
  if (isRunning(folder)) return;
  const lastLines = (readIfPresent(logFile(folder)) ?? "").trim().split("\n").slice(-15);
  throw new Error([`${name} stopped. The end of ${logFile(folder)}:`, ...lastLines].join("\n  "));
}

export async function startDaemon(folder: string, argv: Argv): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const log = openSync(logFile(folder), "w");
  const [program, ...args] = argv;
  const child = spawn(program, args, {
    cwd: "/",
    env: machineEnvironment,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  const birth = child.pid && birthOf(child.pid);
  if (birth) writeAtomically(recordFile(folder), JSON.stringify({ pid: child.pid, birth }));
  await once(child, "spawn");
}

/** Kills its whole process group, so that no command of the daemon's carries on without it. */
export async function killDaemon(folder: string): Promise<void> {
  const record = liveRecord(folder);
  if (record) {
    unlessGone(() => process.kill(-record.pid, "SIGKILL"));
    await waitFor(`process group ${record.pid} to end`, 60, () => {
      const members = membersOf(record.pid);
      return members.length > 0 ? `${members.join(", ")} survive SIGKILL` : undefined;
    });
  }
  rmSync(recordFile(folder), { force: true });
}
