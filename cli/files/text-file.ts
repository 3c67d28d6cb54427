import { readFileSync, statSync } from "node:fs";
import { decodeUtf8, limits, tooLarge } from "../../components/spec/index.ts";
import { errorCode, inputError } from "../failure.ts";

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
    const code = errorCode(error);
    throw inputError(path, failures[code] ?? `cannot be read, because of ${code}. Check the path.`);
  }
  if (bytes === undefined) throw inputError(path, tooLarge);
  return textOf(bytes, path);
}

/** Decodes the text, with Unix line ends. `source` names the input in errors. */
export function textOf(bytes: Buffer, source: string): string {
  // A pipe has no size until it is read.
  if (bytes.length > limits.bytes) throw inputError(source, tooLarge);
  return decodeUtf8(bytes, (message) => inputError(source, message)).replace(/\r\n?/g, "\n");
}
