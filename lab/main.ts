import { Command } from "commander";
import { readStackFile } from "../cli/stack-file/read.ts";
import { checkHostAddress, checkHostName } from "./addresses.ts";
import { type Actions, runCommandLine } from "./command-line.ts";
import { refreshKubeconfig, selectDevStack } from "./dev-stack.ts";
import type { Lab } from "./environment.ts";
import { addHost, addressOf, requireHost, startHost, stopHost, wipeHost } from "./hosts.ts";
import { requireRoot, resumeLab, startLab, stopLab } from "./lifecycle.ts";
import { devStackFile } from "./paths.ts";
import { runAttached } from "./run.ts";
import { sshCommand } from "./ssh.ts";
import { up } from "./up.ts";
import { messageOf } from "./wait.ts";

// npm runs scripts in the checkout, and names the caller's folder in INIT_CWD.
const callerFolder = process.env.INIT_CWD ?? process.cwd();

function warn(error: unknown): void {
  console.error(`Warning: ${messageOf(error)}`);
}

async function currentLab(): Promise<Lab> {
  return (await resumeLab()) ?? (await startLab(readStackFile(devStackFile)));
}

/** Follows edits to the stack file, such as a new version for the mirror to hold. */
async function labForStackFile(): Promise<Lab> {
  try {
    return await startLab(readStackFile(devStackFile));
  } catch (error) {
    // A faulty stack file must not lock out the commands that explain or mend it.
    const lab = await resumeLab();
    if (!lab) throw error;
    warn(`The lab keeps its last toolchain. ${messageOf(error)}`);
    return lab;
  }
}

const actions: Actions = {
  async up() {
    process.exitCode = await up();
  },
  async exec(argv) {
    const lab = await labForStackFile();
    // Only warnings, so that a damaged stack can be repaired from here.
    await selectDevStack(lab, callerFolder).catch(warn);
    await refreshKubeconfig(lab).catch(warn);
    process.exitCode = await runAttached(lab, argv, { cwd: callerFolder });
  },
  async ssh(name, words) {
    const argv = sshCommand(addressOf(name), words);
    process.exitCode = await runAttached(await currentLab(), argv);
  },
  async add(name, address, kind) {
    checkHostName(name);
    checkHostAddress(address);
    await addHost(await currentLab(), name, address, kind);
  },
  stop: stopHost,
  async start(name) {
    requireHost(name);
    await startHost(await currentLab(), name);
  },
  async wipe(name) {
    requireHost(name);
    await wipeHost(await currentLab(), name);
  },
  down: stopLab,
};

try {
  const program = new Command().hook("preAction", requireRoot);
  await runCommandLine(program, actions, process.argv.slice(2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
