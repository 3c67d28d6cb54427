import { resolve } from "node:path";
import { program } from "commander";
import { readAddons } from "../components/addons/read.ts";
import { SpecError, toRedactedJson } from "../components/spec/index.ts";
import type { BackupOptions } from "./backup.ts";
import { Failure } from "./failure.ts";
import { readStackFile } from "./stack-file.ts";

// `npm run` starts in the project's root, and says in INIT_CWD where the user was.
const userFolder = resolve(process.env.INIT_CWD ?? ".");

function check(file: string): void {
  const spec = readStackFile(resolve(userFolder, file), (note) => {
    console.error(`note: ${note}`);
  });
  readAddons(spec, process.cwd());
  console.log(toRedactedJson(spec));
}

async function backup(flags: Omit<BackupOptions, "folder" | "note">): Promise<void> {
  // Loading SSH would slow `check` down.
  const { backUp } = await import("./backup.ts");
  console.log(await backUp({ ...flags, folder: userFolder, note: console.error }));
}

const userPath = (path: string): string => resolve(userFolder, path);

program.name("keelson").description("Self-managed Kubernetes clusters over SSH");

program
  .command("check")
  .description("validate a stack file offline; print the resolved spec as JSON, or every problem")
  .argument("<file>", "a stack file, such as Pulumi.dev.yaml")
  .action(check);

program
  .command("backup")
  .description("take an etcd snapshot now, download it, and print the file's path")
  .option("--stack <name>", "the stack (default: the one that Pulumi has selected)")
  .option("--config-file <file>", "the stack file (default: Pulumi.<stack>.yaml)", userPath)
  .option("--node <name>", "the control-plane node to ask (default: each in turn)")
  .option("--output <file>", "a new file (default: the snapshot's name, in this folder)", userPath)
  .action(backup);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SpecError || error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
