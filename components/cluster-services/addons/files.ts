import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { compareText, decodeUtf8 } from "../../spec/index.ts";
import { ManifestError } from "./manifest.ts";

export const pathFix = "Give the path from the folder of Pulumi.yaml.";

/** The names of a folder's manifests, as `kubectl apply -f` finds them. Undefined for a file. */
export function manifestsIn(path: string): string[] | undefined {
  return reading(() => {
    if (!statSync(path).isDirectory()) return undefined;
    const isFolder = (name: string): boolean =>
      statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory() ?? false;
    return readdirSync(path)
      .filter((name) => /\.(json|ya?ml)$/.test(name) && !isFolder(name))
      .sort(compareText);
  });
}

export function readText(path: string): string {
  const bytes = reading(() => readFileSync(path));
  return decodeUtf8(bytes, (message) => new ManifestError(message));
}

function reading<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw new ManifestError(
      code === "ENOENT"
        ? `does not exist. ${pathFix}`
        : `cannot be read (${code}). Check the path and its permissions.`,
    );
  }
}
