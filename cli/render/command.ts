import type { Command } from "commander";
import { type Format, printResult, userPath, withFormat } from "../conventions.ts";
import { printNote } from "../stack-file/read.ts";
import { requireNewFolder, toText, writeFolder } from "./output.ts";

interface Flags extends Format {
  readonly unit?: string[];
  readonly output?: string;
}

export function addRenderCommand(program: Command): void {
  withFormat(program.command("render"))
    .description("print the files that a node would get, offline and without secrets")
    .argument("<file>", "a stack file, such as Pulumi.dev.yaml", userPath)
    .argument("<node>", "the name of one of its nodes")
    .option(
      "--unit <names>",
      "only these Units, such as kubelet,etcd (default: all but scripts)",
      (names: string, earlier: string[] | undefined) => [...(earlier ?? []), ...names.split(",")],
    )
    .option("--output <folder>", "write the files below this new folder", userPath)
    .action(render);
}

async function render(file: string, node: string, flags: Flags): Promise<void> {
  const { unit: units, output: folder } = flags;
  if (folder !== undefined) requireNewFolder(folder);
  // Loading the features would slow the other commands down.
  const { filesOf } = await import("./files.ts");
  const { files, withheld } = filesOf({ file, node, units, note: printNote });
  if (withheld.length > 0) {
    printNote(`${withheld.length} keys, certificates and logins are left out; --json names them.`);
  }
  if (folder === undefined) {
    printResult(flags, { node, files, withheld }, toText(files));
  } else {
    writeFolder(folder, files);
    const written = files.map(({ unit, path, mode, effect }) => ({ unit, path, mode, effect }));
    printResult(flags, { node, folder, files: written, withheld }, folder);
  }
}
