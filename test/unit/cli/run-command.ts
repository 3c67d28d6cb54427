import { join } from "node:path";
import { Command } from "commander";
import { vi } from "vitest";

export const main = join(import.meta.dirname, "../../../cli/main.ts");

/** Runs one command in this process. Its errors are thrown. */
export function runCommand(add: (program: Command) => void, ...words: string[]) {
  const program = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  add(program);
  return captureOutput(() => program.parseAsync(words, { from: "user" }));
}

let runs = 0;

/** Runs main.ts in this process, where errors become a message and an exit code. */
export async function runMain(...words: string[]) {
  const { argv } = process;
  process.argv = [process.execPath, main, ...words];
  try {
    // A new query evaluates main.ts again, but not its imports.
    return await captureOutput(() => import(`${main}?run=${++runs}`));
  } finally {
    process.argv = argv;
  }
}

async function captureOutput(run: () => Promise<unknown>) {
  let [stdout, stderr] = ["", ""];
  const spies = [
    vi.spyOn(console, "log").mockImplementation((text) => (stdout += `${text}\n`)),
    vi.spyOn(console, "error").mockImplementation((text) => (stderr += `${text}\n`)),
    vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((stdout += text))),
    vi.spyOn(process.stdout, "on").mockReturnThis(),
  ];
  try {
    await run();
    return { status: process.exitCode ?? 0, stdout, stderr };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
