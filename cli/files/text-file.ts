import { readFileSync, statSync } from "node:fs";
import { decodeUtf8, limits, SpecError, tooLarge } from "../../components/spec/index.ts";

const stackFile = "a stack file, such as Pulumi.dev.yaml";

/** `expected` tells the user what the path should lead to. */
export function readTextFile(path: string, expected = stackFile): string {
  const failures: Record<string, string> = {
    ENOENT: `does not exist. Give the path of ${expected}.`,
    EISDIR: `is a folder. Give the path of ${expected}.`,
    EACCES: "may not be read by this user. Check its permissions.",
  };
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= limits.bytes) bytes = readFileSync(path);
  } catch (error) {
    const { code = "an error" } = error as NodeJS.ErrnoException;
    throw refusal(path, failures[code] ?? `cannot be read, because of ${code}. Check the path.`);
  }
  if (bytes === undefined) throw refusal(path, tooLarge);
  return textOf(bytes, path);
}

/** With Unix line ends. `source` is what an error calls it. */
export function textOf(bytes: Buffer, source: string): string {
  // A pipe has no size until it is read.
  if (bytes.length > limits.bytes) throw refusal(source, tooLarge);
  return decodeUtf8(bytes, (message) => refusal(source, message)).replace(/\r\n?/g, "\n");
}

const refusal = (path: string, message: string): SpecError => new SpecError([{ path, message }]);
