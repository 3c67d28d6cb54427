import { type Command, Option } from "commander";
import { type Format, printResult, stackCommand, userPath } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { architectures } from "./architectures.ts";
import type { BundleOptions } from "./bundle.ts";
import { describeReport } from "./report.ts";

export function addBundleCommand(program: Command): void {
  const arch = new Option(
    "--arch <names...>",
    "with --fetch-only: do not ask the hosts for theirs",
  );
  const sendOnly = new Option("--send-only", "send what the folder has, and download nothing");
  const prune = new Option("--prune", "delete from the folder all that this run does not name");
  stackCommand(program, "bundle")
    .description("download the stack's files and images here, and send them to the hosts over SSH")
    .option("--folder <folder>", "where they are kept (default: keelson-bundle)", userPath)
    .option("--node <names...>", "only these nodes (default: all)")
    .option("--image <names...>", "more images for every node, which the folder remembers")
    .option("--fetch-only", "fill the folder, and send nothing")
    .addOption(arch.choices(architectures))
    .addOption(sendOnly.conflicts(["fetchOnly", "prune"]))
    .addOption(prune.conflicts("node"))
    .action(bundle);
}

async function bundle(flags: Format & Partial<BundleOptions>): Promise<void> {
  // Loading SSH would slow the other commands down.
  const { makeBundle } = await import("./bundle.ts");
  const report = await makeBundle({ folder: userPath("keelson-bundle"), ...flags });
  printResult(flags, report, describeReport(report));
  const failed = report.nodes.filter((node) => "error" in node).map(({ name }) => name);
  if (failed.length > 0) {
    throw new Failure(
      `The bundle is not complete for ${failed.join(", ")}. Run keelson bundle again once that is fixed; it sends only what is missing.`,
    );
  }
}
