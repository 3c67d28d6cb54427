// A chart's files, from a folder or an archive, with the archives of its subcharts unpacked.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import ignore from "ignore";
import { Parser } from "tar";
import { decodeUtf8 } from "../../../spec/index.ts";
import { HookError } from "./error.ts";

/** By path from the folder of Chart.yaml. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** Helm's own limit. */
export const largestChart = 100 * 2 ** 20;

/** Without what .helmignore names. */
export function filesInFolder(folder: string): ChartFiles {
  const hasRules = readdirSync(folder).includes(".helmignore");
  const bytes = hasRules ? readFileSync(join(folder, ".helmignore")) : Buffer.alloc(0);
  const text = decodeUtf8(bytes, (message) => new HookError(`its .helmignore ${message}`));
  const rules = ignore({ ignorecase: false }).add([
    ...text.split("\n").map((line) => line.trim()),
    "/templates/.?*",
  ]);
  const below = (parent: string): [string, Buffer][] =>
    readdirSync(join(folder, parent)).flatMap((name) => {
      const path = posix.join(parent, name);
      if (rules.ignores(path)) return [];
      const entry = statSync(join(folder, path), { throwIfNoEntry: false });
      if (entry?.isDirectory()) return rules.ignores(`${path}/`) ? [] : below(path);
      return entry?.isFile() ? [[path, readFileSync(join(folder, path))]] : [];
    });
  return new Map(below(""));
}

export function filesInArchive(archive: Buffer): Promise<ChartFiles> {
  const files = new Map<string, Buffer>();
  let size = 0;
  return new Promise((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      onReadEntry: (entry) => {
        const path = posix.normalize(entry.path.replaceAll("\\", "/").replace(/^[^/]*\/*/, ""));
        size += entry.size;
        if (size > largestChart) parser.abort(new Error("it holds more than 100 MiB"));
        if (path.split("/")[0] === "..") parser.abort(new Error("a path leads out of it"));
        const chunks: Buffer[] = [];
        entry.on("data", (chunk) => chunks.push(chunk));
        entry.on("end", () => entry.type === "File" && files.set(path, Buffer.concat(chunks)));
      },
    });
    parser.on("error", ({ message }: Error) => {
      reject(new HookError(`its archive cannot be read (${message}). Check its repository.`));
    });
    parser.on("end", () => {
      resolve(files);
    });
    parser.end(archive);
  });
}

export async function withSubchartsUnpacked(files: ChartFiles): Promise<ChartFiles> {
  const entries = [...files].map(async ([path, content]): Promise<[string, Buffer][]> => {
    if (!/^(charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/.test(path)) return [[path, content]];
    const inner = await withSubchartsUnpacked(await filesInArchive(content));
    return [...inner].map(([name, file]) => [`${path}.d/${name}`, file]);
  });
  return new Map((await Promise.all(entries)).flat());
}
