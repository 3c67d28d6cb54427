import { lstatSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isMap, parseDocument } from "yaml";
import { Failure } from "../failure.ts";
import { createFile, requireWritable } from "../files/new-file.ts";
import { replaceFile } from "../files/replace-file.ts";
import { readTextFile } from "../files/text-file.ts";

export interface Destination {
  /** What the file holds already, and must keep: the stack's secrets depend on it. */
  readonly header: string;
  readonly write: (text: string) => Promise<void>;
}

/** What `pulumi stack init` and `pulumi config env add` write. */
const pulumiKeys = ["encryptionsalt", "secretsprovider", "encryptedkey", "environment"];

/** A new file, or one that has no settings yet. */
export function openDestination(path: string): Destination {
  requireWritable(dirname(path));
  if (!lstatSync(path, { throwIfNoEntry: false })) {
    const write = (text: string): Promise<void> =>
      createFile(path, (temporary) => writeFile(temporary, text, { flag: "wx" }));
    return { header: "", write };
  }
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Failure(`${path} is not a file. Give --output a file's path.`);
  const old = readTextFile(path);
  const write = (text: string): Promise<void> => {
    // Looking names up can take a while.
    if (readTextFile(path) !== old) throw new Failure(`${path} changed meanwhile. Run this again.`);
    replaceFile(path, text, stats.mode & 0o777);
    return Promise.resolve();
  };
  return { header: headerOf(old, path), write };
}

function headerOf(text: string, path: string): string {
  const document = parseDocument(text, { schema: "failsafe", customTags: ["null"] });
  const { contents, errors } = document;
  const settings = document.get("config") ?? undefined;
  const isEmpty = settings === undefined || (isMap(settings) && settings.items.length === 0);
  const keys = isMap(contents) ? contents.items.map(({ key }) => String(key)) : [];
  const hasOnlyPulumiKeys = keys.every((key) => key === "config" || pulumiKeys.includes(key));
  const isMapOrBlank = contents === null || isMap(contents);
  if (errors.length > 0 || !isMapOrBlank || !isEmpty || !hasOnlyPulumiKeys) {
    throw new Failure(
      `${path} has settings already, and they are never replaced. Leave out --stack and --output to print the new ones.`,
    );
  }
  if (!isMap(contents) || (!keys.includes("config") && !contents.flow)) {
    return text.replace(/(?<=[^\n])$/, "\n");
  }
  const comments = text.match(/^\s*#.*\n?/gm) ?? [];
  // Pulumi writes an empty map as {}.
  const kept = contents.items.filter(({ key }) => String(key) !== "config");
  const pairs = kept.map(({ key, value }) => text.slice(key.range[0], value?.range[1]).trimEnd());
  return [...comments.map((comment) => comment.trim()), ...pairs, ""].join("\n");
}
