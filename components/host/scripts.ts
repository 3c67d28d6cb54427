import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { localApiUrl, type NodeSpec, type Spec } from "../spec/index.ts";
import { type HostFile, renderBundle, renderVariables, shellWord } from "./bundle.ts";
import { lastingSettings } from "./lasting-settings.ts";
import { paths } from "./paths.ts";

const components = join(import.meta.dirname, "..");
const everywhere = ["host", "node", "network", "maintenance", "restore", "hibernation"];
// A feature that is off still has its scripts sent, since turning it off runs them.
const folders = {
  worker: everywhere,
  "control-plane": [
    ...everywhere,
    "etcd",
    "control-plane",
    "floating-address",
    "backup",
    "rotation",
    "restart",
  ],
};
const onlySent = ["host/survey.sh", "host/install-scripts.sh"];

// A checkout on Windows may have turned the line ends into CRLF, which bash cannot read.
export const readScript = (script: string): string =>
  readFileSync(join(components, script), "utf8").replaceAll("\r\n", "\n");

const withBasics = (...scripts: string[]): string =>
  ["base.sh", "file-set.sh", ...scripts].map((script) => readScript(`host/${script}`)).join("");

/** Standard input for `bash -s`, which needs nothing installed. */
export const surveyScript = (): string =>
  withBasics("expiry.sh", "resolver.sh", "strays.sh", "survey.sh");
export const installScript = (): string => withBasics("install-scripts.sh");

/** The scripts that a node runs, and the description of the node that they share. */
export function scriptsBundle(spec: Spec, node: NodeSpec): string {
  const scripts = folders[node.role]
    .flatMap((folder) => readdirSync(join(components, folder)).map((file) => `${folder}/${file}`))
    .filter((script) => /\.(sh|jq)$/.test(script) && !onlySent.includes(script))
    .sort()
    .map((script): HostFile => ({
      path: `${paths.scripts}/${script}`,
      content: readScript(script),
    }));
  const settings = lastingSettings(spec, node).map(({ name, value }) => [name, value] as const);
  const content = renderVariables(Object.fromEntries(settings));
  const files = [{ path: `${paths.keelson}/node.env`, content }, drainSettings(spec), ...scripts];
  return renderBundle(files.map((file) => ({ ...file, effect: "none" })));
}

function drainSettings({ rollout, nodes }: Spec): HostFile {
  const content = renderVariables({
    LOCAL_API_URL: localApiUrl,
    DRAIN_SECONDS: String(parseInt(rollout.drainTimeout)),
    IGNORE_DISRUPTION_BUDGETS: String(rollout.ignoreDisruptionBudgets),
    IS_ONLY_NODE: String(nodes.length === 1),
  });
  return { path: `${paths.keelson}/rollout.env`, content };
}

/** `-n` keeps sudo from taking standard input for a password. */
export function asRoot(node: NodeSpec, ...words: string[]): string {
  return [...(node.ssh.user === "root" ? [] : ["sudo", "-n"]), ...words].map(shellWord).join(" ");
}
