// What Pulumi prints here holds secrets, so it stays in memory and out of every message.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { isMap } from "../../components/spec/index.ts";
import type { StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";

/** Pulumi finds the project from the working folder, which `npm run` makes the project's root. */
export function runPulumi(
  words: readonly string[],
  { stack, configFile }: StackChoice,
  input?: string,
): SpawnSyncReturns<string> {
  const flags = ["--non-interactive", "--color=never"];
  if (stack !== undefined) flags.push(`--stack=${stack}`);
  if (configFile !== undefined) flags.push(`--config-file=${configFile}`);
  return spawnSync("pulumi", [...words, ...flags], {
    input,
    encoding: "utf8",
    maxBuffer: Infinity,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
}

/** Parses a command's output, with its secrets decrypted. */
export function readPulumiJson(words: readonly string[], stack: string | undefined): unknown {
  const { error, status, stdout, stderr } = runPulumi([...words, "--show-secrets"], { stack });
  const command = `pulumi ${words[0] ?? ""}`;
  if (error && "code" in error && error.code === "ENOENT") {
    throw new Failure("pulumi is not on PATH, and only it can read the stack. Install it.");
  }
  if (error) throw new Failure(`${command} could not be run (${error.message}).`);
  if (status !== 0) throw new Failure(explain(command, stderr.trim().replace(/^error: /, "")));
  try {
    return JSON.parse(stdout, unwrapSecret);
  } catch {
    // The parser's message would quote the text.
    throw new Failure(`${command} did not print JSON. Check that pulumi on PATH is Pulumi's CLI.`);
  }
}

function explain(command: string, stderr: string): string {
  const fix = "Give --stack one of the names that pulumi stack ls shows.";
  if (stderr.includes("no stack selected")) return `No stack is selected. ${fix}`;
  const [, name] = /no stack named '(.*)' found/.exec(stderr) ?? [];
  if (name !== undefined) return `There is no stack named ${name}. ${fix}`;
  return `${command} failed: ${stderr || "it gave no reason"}`;
}

/** The state marks a secret with this key, and holds its value as JSON text. */
const signature = "4dabf18193072939515e22adb298388d";

function unwrapSecret(_key: string, value: unknown): unknown {
  const text = isMap(value) && signature in value ? value.plaintext : undefined;
  return typeof text === "string" ? JSON.parse(text, unwrapSecret) : value;
}
