import type { Command } from "commander";
import { type Format, printResult, type StackChoice, stackCommand } from "../conventions.ts";

export function addTunnelCommand(program: Command): void {
  stackCommand(program, "tunnel")
    .description("lead a local port to the API through the bastion, until interrupted")
    .action(tunnel);
}

async function tunnel(flags: Format & StackChoice): Promise<void> {
  // Loading SSH would slow the other commands down.
  const { serveTunnel } = await import("./serve.ts");
  const url = await serveTunnel(flags);
  printResult(flags, { url }, url);
}
