import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { environmentOf, type Lab } from "./environment.ts";
import { exitCodeOf, type Result, resultOf } from "./machine/command.ts";
import { inNamespace } from "./machine/namespace.ts";
import { inLab, namespaceOfHost } from "./network.ts";
import { checkoutFolder } from "./paths.ts";

export interface RunOptions {
  /** Defaults to the checkout. */
  cwd?: string;
  /** Laid over the lab's environment. An undefined value unsets the variable. */
  env?: NodeJS.ProcessEnv;
}

function settingsOf(lab: Lab, { cwd = checkoutFolder, env }: RunOptions): Required<RunOptions> {
  return { cwd, env: { ...environmentOf(lab, process.env), PWD: cwd, ...env } };
}

/** The child leads a process group of its own, which can be signalled as one. */
export function spawnInLab(
  lab: Lab,
  argv: readonly string[],
  options: RunOptions = {},
): ChildProcessWithoutNullStreams {
  const [program, ...args] = inLab(argv);
  return spawn(program, args, { ...settingsOf(lab, options), detached: true });
}

/**
 * Runs one of the machine's programs with the host's loopback, routes and firewall rules. It is
 * killed when the host stops or reboots.
 */
export function spawnOnHostNetwork(
  lab: Lab,
  name: string,
  argv: readonly string[],
  options: RunOptions = {},
): ChildProcessWithoutNullStreams {
  const [program, ...args] = inNamespace(namespaceOfHost(name), argv);
  return spawn(program, args, settingsOf(lab, options));
}

/** Never throws on an exit code. */
export function runInLab(
  lab: Lab,
  argv: readonly string[],
  options: RunOptions & { input?: string } = {},
): Promise<Result> {
  const [program, ...args] = inLab(argv);
  return resultOf(spawn(program, args, settingsOf(lab, options)), options.input);
}

/** Hands this process's terminal or pipes to the command, and returns its exit code. */
export async function runAttached(
  lab: Lab,
  argv: readonly string[],
  options: RunOptions = {},
): Promise<number> {
  const [program, ...args] = inLab(argv);
  const child = spawn(program, args, { ...settingsOf(lab, options), stdio: "inherit" });
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const forward = (signal: NodeJS.Signals): void => {
    // The terminal gives Ctrl-C to the child too, and Pulumi takes a second one as "abort now".
    if (signal !== "SIGINT") child.kill(signal);
  };
  for (const signal of signals) process.on(signal, forward);
  try {
    return await exitCodeOf(child);
  } finally {
    for (const signal of signals) process.off(signal, forward);
  }
}
