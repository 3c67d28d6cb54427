// Keelson's scripts, as one file that installs them. The program sends it itself: as a command's
// input it would be most of the state, which self-managed backends rewrite at every step.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { compareText, type NodeSpec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import type { Features } from "../feature.ts";
import { digestOf } from "./credentials.ts";
import { type HostFile, renderSections } from "./file-set.ts";
import { engineScripts, hookScripts, readScript } from "./scripts.ts";

export interface Installer {
  readonly files: readonly HostFile[];
  readonly text: string;
  readonly digest: string;
}

const engine = { name: "host", folder: join(import.meta.dirname, "..") };
const installers = new WeakMap<Features, Partial<Record<NodeSpec["role"], Installer>>>();

/** The folders whose scripts a host of this role gets, each after its name on hosts. */
export function scriptFoldersOf(features: Features, role: NodeSpec["role"]): [string, string][] {
  const own = features.flatMap(({ name, scripts }) =>
    scripts && [role, "all"].includes(scripts.nodes)
      ? [{ name: scripts.installedAs ?? name, folder: scripts.folder }]
      : [],
  );
  return [engine, ...own].map(({ name, folder }) => [name, join(folder, "scripts")]);
}

export function installerFor(features: Features, { role }: NodeSpec): Installer {
  const made = installers.get(features) ?? {};
  installers.set(features, made);
  return (made[role] ??= installerOf(
    scriptFoldersOf(features, role)
      .flatMap(([name, folder]) =>
        readdirSync(folder)
          .filter((file) => /\.(sh|jq)$/.test(file))
          .map((file) => ({
            path: `${paths.scripts}/${name}/${file}`,
            content: readScript(join(folder, file)),
          })),
      )
      .sort((a, b) => compareText(a.path, b.path)),
    hookScripts(features, "install"),
  ));
}

export function installerOf(scripts: readonly HostFile[], hooks: string): Installer {
  const files = scripts.map((file): HostFile => ({ ...file, effect: "none" }));
  const text =
    engineScripts("base.sh", "file-set.sh", "rollback.sh") +
    hooks +
    readScript("engine/unit/install-scripts.sh") +
    renderSections(files);
  return { files, text, digest: digestOf(text) };
}

/** Standard input for `bash -s DIGEST`, to be followed by the installer. */
export const receiveScript = (): string =>
  engineScripts("base.sh") + readScript("engine/unit/receive-installer.sh");
