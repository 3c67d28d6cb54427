import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { decodeUtf8Stream } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { type Preview, previewSchema, type Step, stepSchema } from "./preview.ts";

const fix = "Give it the standard output of pulumi preview --json.";
const failures: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  EACCES: "may not be read by this user",
};

/** Without a path, reads standard input. */
export async function readPreview(path: string | undefined): Promise<Preview> {
  if (path === undefined && process.stdin.isTTY) {
    throw new Failure("There is no preview to read. Run pulumi preview --json | keelson summary.");
  }
  const source = path ?? "Standard input";
  try {
    return await parsePreview(path === undefined ? process.stdin : createReadStream(path), source);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === undefined || syscall === undefined) throw error;
    throw new Failure(`${source} ${failures[code] ?? `cannot be read (${code})`}. ${fix}`);
  }
}

/** At a thousand nodes a preview outgrows a string, so steps in Pulumi's layout are read singly. */
export async function parsePreview(input: Readable, source: string): Promise<Preview> {
  const parse = (lines: readonly string[]): unknown => {
    try {
      return JSON.parse(lines.join("\n"));
    } catch {
      // The parser's message would quote the text.
      throw new Failure(`${source} holds a preview that is cut off or damaged. ${fix}`);
    }
  };
  const notAPreview = new Failure(`${source} holds JSON, but no preview. ${fix}`);
  const steps: Step[] = [];
  const outer: string[] = [];
  let step: string[] | undefined;

  for await (const line of documentIn(linesOf(input, source))) {
    if (step === undefined && line === "        {" && outer.at(-1) === '    "steps": [') step = [];
    (step ?? outer).push(line);
    if (step === undefined || !/^ {8}\},?$/.test(line)) continue;
    const { data } = stepSchema.safeParse(parse([...step.slice(0, -1), "}"]));
    if (data === undefined) throw notAPreview;
    steps.push(data);
    step = undefined;
  }
  if (outer.length === 0) {
    throw new Failure(`${source} holds no preview. ${fix} If Pulumi failed, see its own message.`);
  }
  const { data } = previewSchema.safeParse(parse(outer));
  if (data === undefined) throw notAPreview;
  const preview = { ...data, steps: [...steps, ...data.steps] };
  if (preview.steps.length + preview.diagnostics.length === 0) throw notAPreview;
  return preview;
}

async function* linesOf(input: Readable, source: string): AsyncGenerator<string> {
  const chunks = input.iterator({ destroyOnReturn: false });
  const text = decodeUtf8Stream(chunks, (message) => new Failure(`${source} ${message}`));
  try {
    yield* createInterface({ input: Readable.from(text), crlfDelay: Infinity });
  } finally {
    // The input is read to its end even after an error, since a closed pipe would kill Pulumi.
    input.resume();
  }
}

/** Leaves out what npm, a plugin or a merged standard error printed around the document. */
async function* documentIn(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let place: "before" | "inside" | "after" = "before";
  for await (const line of lines) {
    if (place === "inside") {
      if (line === "}") place = "after";
      yield line;
    } else if (place === "before") {
      const text = stripVTControlCharacters(line).trim();
      if (text === "{") place = "inside";
      else if (/^\{\s*"(config|steps|diagnostics|changeSummary)"/.test(text)) place = "after";
      if (place !== "before") yield text;
    }
  }
}
