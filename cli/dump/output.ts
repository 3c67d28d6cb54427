import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, Failure } from "../failure.ts";
import { requireAbsent, requireWritable } from "../files/new-file.ts";

export interface Summary {
  readonly takenAt: string;
  readonly namespaces: readonly string[];
  readonly fileCount: number;
  /** What could not be collected, each with its reason. */
  readonly missing: readonly string[];
}

/** Files arrive one by one, since a large cluster's would not fit in memory together. */
export interface Output {
  readonly add: (path: string, text: string) => void;
  readonly end: (summary: Summary) => void;
}

type Print = (text: string) => void;

function endingInSummary(add: Output["add"]): Output {
  const end = (summary: Summary): void => {
    add("summary.json", `${JSON.stringify(summary, undefined, 2)}\n`);
  };
  return { add, end };
}

export function textOutput(print: Print): Output {
  return endingInSummary((path, text) => {
    print(`==> ${path} <==\n${text.replace(/\n$/, "")}\n\n`);
  });
}

/** One document: the summary, and `files` with each text by its path. */
export function jsonOutput(print: Print): Output {
  let lead = '{"files": {\n';
  return {
    add(path, text) {
      print(`${lead}${JSON.stringify(path)}: ${JSON.stringify(text)}`);
      lead = ",\n";
    },
    end(summary) {
      print(`\n},\n${JSON.stringify(summary).slice(1)}\n`);
    },
  };
}

/** The folder appears with its first file, so a run that collects nothing leaves nothing. */
export function folderOutput(folder: string): Output {
  requireWritable(dirname(folder));
  requireAbsent(folder, "is never added to. Give --output a new folder.");
  let isMade = false;
  return endingInSummary((path, text) => {
    const file = join(folder, path);
    try {
      if (!isMade) mkdirSync(folder, { mode: 0o700 });
      isMade = true;
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      appendFileSync(file, text, { mode: 0o600 });
    } catch (error) {
      const code = errorCode(error);
      throw new Failure(`${file} cannot be written (${code}). Check the path and its disk.`);
    }
  });
}
