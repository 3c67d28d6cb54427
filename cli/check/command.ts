import { dirname } from "node:path";
import type { Command } from "commander";
import { toRedactedJson } from "../../components/spec/index.ts";
import { userPath, withFormat } from "../conventions.ts";
import { findProject } from "../stack-file/project.ts";
import { printNote, readStackFile } from "../stack-file/read.ts";

export function addCheckCommand(program: Command): void {
  withFormat(program.command("check"))
    .description("validate a stack file offline; print the resolved spec as JSON, or every problem")
    .argument("<file>", "a stack file, such as Pulumi.dev.yaml", userPath)
    .action(check);
}

async function check(file: string): Promise<void> {
  const spec = readStackFile(file, printNote);
  // Loading the features would slow the other commands down.
  const [{ readAddons }, { features }] = await Promise.all([
    import("../../components/cluster-services/addons/read.ts"),
    import("../../stacks/features.ts"),
  ]);
  readAddons(features, spec, findProject(dirname(file)).folder);
  console.log(toRedactedJson(spec));
}
