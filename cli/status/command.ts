import type { Command } from "commander";
import { type Format, printResult, stackCommand } from "../conventions.ts";
import type { StatusOptions } from "./read-status.ts";
import { renderStatus } from "./render.ts";

export function addStatusCommand(program: Command): void {
  stackCommand(program, "status")
    .description("show the cluster's health, over SSH; exit 2 if anything needs attention")
    .option("--no-preview", "do not run pulumi preview, and so leave out pending changes")
    .action(status);
}

async function status(flags: Format & StatusOptions): Promise<void> {
  // Loading SSH would slow the other commands down.
  const { readStatus } = await import("./read-status.ts");
  const result = await readStatus(flags);
  printResult(flags, result, renderStatus(result));
  if (result.attention.length > 0) process.exitCode = 2;
}
