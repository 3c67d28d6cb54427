// What an add-on's settings say of its chart's release.
import { createHash } from "node:crypto";
import { combineOverrides, compareText, type JsonObject, sortKeys } from "../../../spec/index.ts";
import type { ChartContent } from "../chart.ts";
import { textsIn } from "../secrecy/texts.ts";
import { type ChartFiles, filesInArchive, filesInFolder } from "./chart-files.ts";
import { withSubchartsUnpacked } from "./chart-files.ts";
import { type ChartAddress, downloadChart } from "./download.ts";
import type { ReleaseName } from "./record.ts";
import { valuesOfSecrets } from "./redact.ts";

/** The state keeps these settings for the run that removes the add-on. */
export interface HookSettings extends ReleaseName {
  readonly addon: string;
  readonly timeout: number;
  readonly skipHooks: readonly string[];
  readonly runPreDeleteHooks: boolean;
}

export interface Release extends HookSettings {
  readonly source: ChartAddress | { readonly folder: string };
  readonly values: JsonObject;
  readonly secrets: readonly string[];
  /** The non-secret inputs of the chart's templates. */
  readonly openSettings: JsonObject;
}

export function settingsOf({ name, namespace, timeout, chart }: ChartContent): HookSettings {
  return {
    addon: name,
    namespace: chart.namespace ?? namespace,
    release: chart.release ?? name,
    timeout,
    skipHooks: chart.skipHooks,
    runPreDeleteHooks: chart.runPreDeleteHooks,
  };
}

export function releaseOf(addon: ChartContent): Release {
  const { folder, repository = "", name = "", version = "", values } = addon.chart;
  const { username, password, values: secretValues } = addon.secrets;
  const settings = settingsOf(addon);
  return {
    ...settings,
    openSettings: { values, names: [settings.release, settings.namespace, "Helm"] },
    source: folder === undefined ? { repository, name, version, username, password } : { folder },
    values: combineOverrides(values, secretValues),
    secrets: [
      ...textsIn(secretValues),
      ...valuesOfSecrets([...addon.objects, ...addon.secretObjects]),
    ],
  };
}

export async function filesOf({ source }: Release): Promise<ChartFiles> {
  return withSubchartsUnpacked(
    "folder" in source
      ? filesInFolder(source.folder)
      : await filesInArchive(await downloadChart(source)),
  );
}

/** The same on every operator's machine, so it leaves out paths, line ends, and hidden files. */
export async function digestOf(release: Release): Promise<string> {
  const { source, values } = release;
  const hash = createHash("sha256").update(JSON.stringify(sortKeys(values)));
  if (!("folder" in source)) {
    return hash
      .update(JSON.stringify([source.repository, source.name, source.version]))
      .digest("hex");
  }
  const files = [...(await filesOf(release))].sort(([a], [b]) => compareText(a, b));
  for (const [path, content] of files.filter(([path]) => !/(^|\/)\./.test(path))) {
    const text = content.toString("latin1").replace(/^\xEF\xBB\xBF|\r(?=\n)/g, "");
    hash.update(JSON.stringify([path, text]));
  }
  return hash.digest("hex");
}
