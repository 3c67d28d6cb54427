import type { Command } from "commander";
import { type Format, printResult, withFormat, withStackChoice } from "../conventions.ts";
import type { StackChoice } from "../pulumi/run.ts";

export function addTunnelCommand(program: Command): void {
  withFormat(withStackChoice(program.command("tunnel")))
    .description("lead a local port to the API through the bastion, until interrupted")
    .action(tunnel);
}

async function tunnel(flags: Format & StackChoice): Promise<void> {
  // Loading SSH would slow the other commands down.
  const { serveTunnel } = await import("./serve.ts");
  const url = await serveTunnel(flags);
  printResult(flags, { url }, url);
}
