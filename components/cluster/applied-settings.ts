// Reads settings back from the files that Keelson rendered, in this release or an earlier one.
import { parse } from "yaml";
import type { Files } from "../engine/unit/file-set.ts";
import { type JsonObject, mergeConfig, type NodeSpec } from "../spec/index.ts";
import { paths } from "../spec/paths.ts";

/** The values of a flag that is repeated are joined by commas. */
export type FlagValues = ReadonlyMap<string, string>;

export interface KubeletSettings {
  readonly config: JsonObject;
  readonly flags: FlagValues;
}

function flagsIn(words: readonly string[]): FlagValues {
  const flags = new Map<string, string>();
  for (const word of words) {
    const [, name, value = ""] = /^--([^=]+)=(.*)$/.exec(word) ?? [];
    if (name) flags.set(name, flags.has(name) ? [flags.get(name), value].join() : value);
  }
  return flags;
}

export const flagsOf = (extraArgs: Readonly<Record<string, unknown>>): FlagValues =>
  new Map(Object.entries(extraArgs).map(([name, value]) => [name, [value].flat().join()]));

export function staticPodFlagsIn(files: Files, name: string): FlagValues | undefined {
  const manifest = files.get(`${paths.manifests}/${name}.yaml`);
  if (manifest === undefined) return undefined;
  const { spec } = parse(manifest) as { spec: { containers: { command: string[] }[] } };
  const words = spec.containers.flatMap(({ command }) => command);
  return flagsIn(words.map((word) => word.replaceAll("$$", "$")));
}

export function kubeletSettingsIn(files: Files): KubeletSettings | undefined {
  const config = files.get("/var/lib/kubelet/config.yaml");
  const service = files.get(`${paths.systemdUnits}/kubelet.service`);
  if (config === undefined || service === undefined) return undefined;
  const words = [...service.matchAll(/^ +"?(--.*?)"?(?: \\)?$/gm)].map(([, word = ""]) =>
    word.replace(/\\(["\\])|([%$])\2/g, "$1$2"),
  );
  return { config: parse(config) as JsonObject, flags: flagsIn(words) };
}

/** What the stack file sets, without Keelson's own defaults. */
export function kubeletSettingsOf({ kubelet }: NodeSpec): KubeletSettings {
  const { kubeReserved, systemReserved, controllerAttachDetach = true } = kubelet;
  const keys = { kubeReserved, systemReserved };
  return {
    config: mergeConfig(
      { ...keys, enableControllerAttachDetach: controllerAttachDetach },
      kubelet.config,
    ),
    flags: flagsOf(kubelet.extraArgs),
  };
}

/** A flag wins over its field. */
export const kubeletSetting = (
  { config, flags }: KubeletSettings,
  field: string,
  flag: string,
): unknown => flags.get(flag) ?? config[field];
