import type { Command } from "commander";
import { parse } from "yaml";
import { type Format, note, printResult, withFormat } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readDeployment } from "../pulumi/run.ts";
import { kubeconfigPaths } from "./files.ts";
import { merge } from "./merge.ts";
import { readKubeconfig } from "./output.ts";

interface Flags extends Format {
  readonly stack?: string;
  readonly user?: string;
  readonly merge?: boolean;
  readonly name?: string;
  readonly use?: boolean;
}

export function addKubeconfigCommand(program: Command): void {
  withFormat(program.command("kubeconfig"))
    .description("print the cluster's kubeconfig, or merge it into yours")
    .option("--stack <name>", "the stack (default: the one that Pulumi has selected)")
    .option("--user <name>", "one of pki.users (default: the admin)")
    .option("--merge", "add it to $KUBECONFIG or ~/.kube/config, and print the context's name")
    .option("--name <name>", "with --merge, the cluster's name there (default: the stack's)")
    .option("--use", "with --merge, make it the current context")
    .action(kubeconfig);
}

async function kubeconfig(flags: Flags): Promise<void> {
  const { stack, user, name, use = false } = flags;
  if (!flags.merge && (name !== undefined || use)) {
    throw new Failure("--name and --use apply to a merge. Add --merge.");
  }
  if (name !== undefined && !/^[\p{L}\d][^\s\p{C}]*$/u.test(name)) {
    throw new Failure("--name must start with a letter or a digit, and have no spaces.");
  }
  const text = readKubeconfig(stack, user);
  if (!flags.merge) {
    printResult(flags, parse(text), text.trimEnd());
    return;
  }
  const { identity } = readDeployment({ stack });
  const merged = await merge({ text, identity, name, use }, kubeconfigPaths());
  const { context, changed, isCurrent } = merged;
  note(changed.length > 0 ? `Wrote ${changed.join(" and ")}.` : "It was up to date already.");
  if (!isCurrent) note(`To switch to it: kubectl config use-context ${context}`);
  printResult(flags, merged, context);
}
