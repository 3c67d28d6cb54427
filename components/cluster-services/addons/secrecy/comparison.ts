// Fetches a chart and renders it for comparison with what the provider makes of it.
import type * as pulumi from "@pulumi/pulumi";
import type { ChartContent } from "../chart.ts";
import type { Hook } from "../hooks/hook.ts";
import { filesOf, releaseOf } from "../hooks/release.ts";
import { helmTemplate } from "../hooks/template.ts";
import type { Renderings } from "./exposed.ts";
import { type Render, renderWithStandIns } from "./stand-ins.ts";
import { madeUpWords } from "./texts.ts";

/**
 * Undefined if no secret can get into the chart. These renderings look nothing up, so a secret that
 * the chart reads from the cluster differs too.
 */
export async function renderingsOf(
  addon: ChartContent,
  parent: pulumi.Resource,
): Promise<Renderings | undefined> {
  const release = releaseOf(addon);
  const files = new Map(await filesOf(release));
  const { values } = addon.chart;
  const looksUp = [JSON.stringify(values), ...files.values()].some((it) => it.includes("lookup"));
  if (Object.keys(addon.secrets.values).length === 0 && !looksUp) return undefined;

  const words = madeUpWords(files, release.openSettings);
  // A schema would refuse the stand-ins, and the files have been filtered already.
  for (const path of files.keys()) {
    if (/^(charts\/[^/]+\/)*(values\.schema\.json|\.helmignore)$/.test(path)) files.delete(path);
  }
  const render: Render = (values) => helmTemplate(files, { ...release, values }, true, parent);
  let real: Promise<Hook[]> | undefined;
  // Only a chart that needs its lookups fails here and not in the provider.
  const renderReal = (): Promise<Hook[]> => render(release.values).catch(() => []);
  return {
    namespace: release.namespace,
    withStandIns: await renderWithStandIns(values, addon.secrets.values, render),
    real: () => (real ??= renderReal()),
    madeUpWords: words,
  };
}
