// What every command has in common. Results go to standard output, and all else to standard error.
import { resolve } from "node:path";
import type { Command } from "commander";

// This checkout's `npm run keelson` starts in its root, and says in INIT_CWD where the user was.
// Any other script sets INIT_CWD too, but may have changed folders on purpose.
const isOwnScript =
  process.env.npm_lifecycle_event === "keelson" &&
  process.cwd() === resolve(import.meta.dirname, "..");
export const userFolder = resolve((isOwnScript ? process.env.INIT_CWD : undefined) ?? ".");

export function userPath(path: string): string {
  return resolve(userFolder, path);
}

export type Note = (text: string) => void;

/** Progress, and whatever else is not the result. */
export function note(text: string): void {
  console.error(text);
}

export interface Format {
  readonly json?: boolean | undefined;
}

export function withFormat(command: Command): Command {
  return command.option("--json", "print the result as JSON");
}

export function printResult({ json }: Format, data: unknown, text: string): void {
  console.log(json ? JSON.stringify(data, undefined, 2) : text);
}

export interface StackChoice {
  /** Default: the stack that Pulumi has selected. */
  readonly stack?: string | undefined;
  readonly configFile?: string | undefined;
}

/** Adds a command with the flags of `StackChoice` and `Format`. */
export function stackCommand(program: Command, name: string): Command {
  const command = program
    .command(name)
    .option("--stack <name>", "the stack (default: the one that Pulumi has selected)")
    .option("--config-file <file>", "the stack file (default: Pulumi.<stack>.yaml)", userPath);
  return withFormat(command);
}
