// Keelson's scripts, as one file that installs them. The program sends it itself: as a command's
// input it would be most of the state, which self-managed backends rewrite at every step.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { NodeSpec } from "../spec/index.ts";
import { type HostFile, renderSections } from "./bundle.ts";
import { digestOf } from "./credentials.ts";
import { paths } from "./paths.ts";
import { readScript, scriptsFolder, withBasics } from "./scripts.ts";

export interface Installer {
  readonly files: readonly HostFile[];
  readonly text: string;
  readonly digest: string;
}

const everywhere = ["host", "node", "network", "maintenance", "restore", "hibernation", "renewal"];
// A feature that is off still has its scripts sent, since turning it off runs them.
const folders = {
  worker: everywhere,
  "control-plane": [
    ...everywhere,
    "etcd",
    "control-plane",
    "floating-address",
    "backup",
    "revocation",
    "rotation",
    "restart",
    ...["workload", "kube-proxy", "dns", "metrics-server", "vpa"],
  ],
};
const onlySent = [
  "host/survey.sh",
  "host/applied-files.sh",
  "host/trusted-keys.sh",
  "host/install-scripts.sh",
  "host/receive-installer.sh",
  "kube-proxy/await-rollout.sh",
  "dns/await-old-pods.sh",
];

const installers: Partial<Record<NodeSpec["role"], Installer>> = {};

export function installerFor({ role }: NodeSpec): Installer {
  const list = (folder: string): string[] =>
    readdirSync(join(scriptsFolder, folder)).map((file) => `${folder}/${file}`);
  return (installers[role] ??= installerOf(
    folders[role]
      .flatMap(list)
      .filter((script) => /\.(sh|jq)$/.test(script) && !onlySent.includes(script))
      .sort()
      .map((script) => ({ path: `${paths.scripts}/${script}`, content: readScript(script) })),
  ));
}

export function installerOf(scripts: readonly HostFile[]): Installer {
  const files = scripts.map((file): HostFile => ({ ...file, effect: "none" }));
  const text = withBasics("way-back.sh", "install-scripts.sh") + renderSections(files);
  return { files, text, digest: digestOf(text) };
}

/** Standard input for `bash -s DIGEST`, to be followed by the installer. */
export const receiveScript = (): string =>
  readScript("host/base.sh") + readScript("host/receive-installer.sh");
