import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { requireAbsent, requireWritable } from "../files/new-file.ts";
import type { RenderedFile } from "./files.ts";

export function toText(files: readonly RenderedFile[]): string {
  const sections = files.map(
    ({ unit, path, mode, content }) => `==> ${path} (${unit}, mode ${mode}) <==\n${content}`,
  );
  return sections.join("\n").replace(/\n$/, "");
}

export function requireNewFolder(folder: string): void {
  requireWritable(dirname(folder));
  requireAbsent(folder, "is never changed. Give --output a new folder's name.");
}

/** `folder` stands for the host's root, and appears whole or not at all. */
export function writeFolder(folder: string, files: readonly RenderedFile[]): void {
  const temporary = mkdtempSync(join(dirname(folder), ".keelson-"));
  try {
    for (const { path, mode, content } of files) {
      const target = join(temporary, join("/", path));
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content, { mode: parseInt(mode, 8) });
    }
    requireNewFolder(folder);
    renameSync(temporary, folder);
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
