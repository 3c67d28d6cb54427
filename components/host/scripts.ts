import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { NodeSpec } from "../spec/index.ts";
import { shellWord } from "./bundle.ts";

/** A script's name is its path below this folder. */
export const scriptsFolder: string = join(import.meta.dirname, "..");

// A checkout on Windows may have turned the line ends into CRLF, which bash cannot read.
export const readScript = (script: string): string =>
  readFileSync(join(scriptsFolder, script), "utf8").replaceAll("\r\n", "\n");

export const withBasics = (...scripts: string[]): string =>
  ["base.sh", "file-set.sh", ...scripts].map((script) => readScript(`host/${script}`)).join("");

/** Standard input for `bash -s`, which needs nothing installed. */
export const surveyScript = (): string =>
  withBasics(
    "expiry.sh",
    "resolver.sh",
    "strays.sh",
    "applied-files.sh",
    "trusted-keys.sh",
    "survey.sh",
  );

/** `-n` keeps sudo from taking standard input for a password. */
export function asRoot(node: NodeSpec, ...words: string[]): string {
  return [...(node.ssh.user === "root" ? [] : ["sudo", "-n"]), ...words].map(shellWord).join(" ");
}
