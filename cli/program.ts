import { Command } from "commander";
import { addBackupCommand } from "./backup/command.ts";
import { addBundleCommand } from "./bundle/command.ts";
import { addCheckCommand } from "./check/command.ts";
import { addDumpCommand } from "./dump/command.ts";
import { addInitCommand } from "./init/command.ts";
import { addKubeconfigCommand } from "./kubeconfig/command.ts";
import { addRenderCommand } from "./render/command.ts";
import { addStatusCommand } from "./status/command.ts";
import { addSummaryCommand } from "./summary/command.ts";
import { addTunnelCommand } from "./tunnel/command.ts";

/** In the order of a cluster's life, which `--help` keeps. */
const commands = [
  addInitCommand,
  addCheckCommand,
  addRenderCommand,
  addSummaryCommand,
  addBundleCommand,
  addKubeconfigCommand,
  addTunnelCommand,
  addStatusCommand,
  addBackupCommand,
  addDumpCommand,
];

export function keelsonProgram(): Command {
  const program = new Command("keelson").description("Self-managed Kubernetes clusters over SSH");
  for (const add of commands) add(program);
  return program;
}
