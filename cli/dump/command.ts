import { type Command, InvalidArgumentError, Option } from "commander";
import { type Format, printResult, stackCommand, userPath } from "../conventions.ts";
import type { DumpOptions } from "./dump.ts";
import { folderOutput, jsonOutput, textOutput } from "./output.ts";

type Flags = Format & DumpOptions & { readonly output?: string };

export function addDumpCommand(program: Command): void {
  stackCommand(program, "dump")
    .description("collect state, manifests and logs without secrets; exit 2 if some are missing")
    .option("-n, --namespace <names>", "namespaces, comma-separated (default: kube-system)", names)
    .addOption(new Option("-A, --all-namespaces", "every namespace").conflicts("namespace"))
    .option("--node <names>", "the hosts whose files and journals to take (default: all)", names)
    .option("--lines <count>", "how much of the end of each log to take", count, 2000)
    .option("--output <folder>", "a new folder (default: standard output)", userPath)
    .action(run);
}

function names(text: string, earlier: readonly string[] = []): string[] {
  const added = text.split(",").map((name) => name.trim());
  if (!added.every((name) => /^[a-z\d][a-z\d.-]*$/.test(name))) {
    throw new InvalidArgumentError("Give names in lower case, with commas between them.");
  }
  return [...new Set([...earlier, ...added])];
}

function count(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text))
    throw new InvalidArgumentError("Give a number from 1 to 999999.");
  return Number(text);
}

async function run(flags: Flags): Promise<void> {
  const { output: folder, json } = flags;
  const print = (text: string): void => void process.stdout.write(text);
  // The reader may leave early, as `head` does.
  process.stdout.on("error", () => process.exit(2));
  const output =
    folder === undefined ? (json ? jsonOutput : textOutput)(print) : folderOutput(folder);
  // Loading SSH would slow the other commands down.
  const { dump } = await import("./dump.ts");
  const summary = await dump(flags, output);
  if (folder !== undefined) printResult(flags, { folder, ...summary }, folder);
  if (summary.missing.length > 0) process.exitCode = 2;
}
