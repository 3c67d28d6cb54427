import { dirname } from "node:path";
import type { Command } from "commander";
import { readAddons } from "../../components/cluster-services/addons/read.ts";
import { toRedactedJson } from "../../components/spec/index.ts";
import { features } from "../../stacks/features.ts";
import { userPath, withFormat } from "../conventions.ts";
import { findProject } from "../stack-file/project.ts";
import { printNote, readStackFile } from "../stack-file/read.ts";

export function addCheckCommand(program: Command): void {
  withFormat(program.command("check"))
    .description("validate a stack file offline; print the resolved spec as JSON, or every problem")
    .argument("<file>", "a stack file, such as Pulumi.dev.yaml", userPath)
    .action(check);
}

function check(file: string): void {
  const spec = readStackFile(file, printNote);
  readAddons(features, spec, findProject(dirname(file)).folder);
  console.log(toRedactedJson(spec));
}
