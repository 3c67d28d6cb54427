import { type Command, InvalidArgumentError } from "commander";
import { type Format, note, printResult, userPath, withFormat } from "../conventions.ts";
import { commentLimit, shortestLimit } from "./fit.ts";

export function addSummaryCommand(program: Command): void {
  withFormat(program.command("summary"))
    .description("turn the output of pulumi preview --json into Markdown for a reviewer")
    .argument("[file]", "the preview (default, or -: standard input)")
    .option("--max-bytes <number>", "the most Markdown to print", parseLimit, commentLimit)
    .action(summary);
}

function parseLimit(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= shortestLimit) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${shortestLimit}.`);
}

async function summary(file = "-", flags: Format & { maxBytes: number }): Promise<void> {
  const [{ readPreview }, { summarize }, { toMarkdown }] = await Promise.all([
    import("./read.ts"),
    import("./summarize.ts"),
    import("./markdown.ts"),
  ]);
  const result = summarize(await readPreview(file === "-" ? undefined : userPath(file)));
  printResult(flags, result, toMarkdown(result, flags.maxBytes));
  // In a pipe, Pulumi's own exit code is lost.
  if (result.outcome === "refused" || result.outcome === "failed") {
    const outcome = result.outcome === "refused" ? "was refused" : "failed";
    note(`The preview ${outcome}; the summary says why.`);
    process.exitCode = 1;
  }
}
