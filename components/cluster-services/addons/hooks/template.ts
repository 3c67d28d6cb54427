// Renders a chart with its hooks, through the provider's Helm.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import type { JsonObject } from "../../../spec/index.ts";
import type { Api } from "./api.ts";
import type { ChartFiles } from "./chart-files.ts";
import { HookError } from "./error.ts";
import type { Action, Hook } from "./hook.ts";
import { valuesOfSecrets, wordsFromSecrets } from "./redact.ts";
import type { Release } from "./release.ts";
import { missingLookup, withContext } from "./template-context.ts";

export interface TemplateArgs {
  readonly files: ChartFiles;
  readonly action: Action;
  readonly revision: number;
  /** Whether to add the chart's crds/ folder. */
  readonly withCrds?: boolean;
  /** Replaces the release's values. */
  readonly values?: JsonObject;
}

export type Template = (args: TemplateArgs) => Promise<Hook[]>;

/** Each lookup costs a rendering, and a template that looks up random names would never end. */
const mostLookups = 200;

/** Adds to `secrets` the values of rendered or looked-up Secrets, and words derived from secrets. */
export function templateFor(
  release: Release,
  { api, secrets, parent }: { api: Api; secrets: Set<string>; parent: pulumi.Resource },
): Template {
  const remember = (objects: unknown[]): void => {
    for (const value of valuesOfSecrets(objects)) secrets.add(value);
  };
  // The lookups seen so far, by key. Each rendering repeats them, since hooks may have run.
  const asked = new Map<string, string[]>();
  const lookUp = async (words: string[]): Promise<object> => {
    const [apiVersion = "", kind = "", namespace, name] = words;
    const found = (await api.get({ apiVersion, kind, metadata: { namespace, name } })) ?? {};
    remember([found]);
    return withItemKinds(found, apiVersion, kind);
  };
  return async ({ files, action, revision, withCrds = false, values = release.values }) => {
    const lookups = new Map<string, unknown>();
    while (asked.size <= mostLookups) {
      for (const [key, words] of asked)
        if (!lookups.has(key)) lookups.set(key, await lookUp(words));
      try {
        const copy = withContext(files, { action, revision, lookups });
        const objects = await helmTemplate(copy, { ...release, values }, withCrds, parent);
        remember(objects);
        for (const word of wordsFromSecrets(objects, files, release)) secrets.add(word);
        return objects;
      } catch (error) {
        const { message } = error as Error;
        const missing = missingLookup(message);
        if (!missing || lookups.has(missing.key)) {
          const cause = message.replace(
            /^[^]*failed to (create chart from template|generate YAML for specified Helm chart): /,
            "",
          );
          throw new HookError(`it cannot be rendered for an ${action}: ${cause}`);
        }
        asked.set(missing.key, missing.words);
      }
    }
    throw new HookError(
      `it looks up more than ${mostLookups} objects. Turn some off in its values.`,
    );
  };
}

/** The API omits apiVersion and kind from a list's items, and Helm's client adds them. */
function withItemKinds(found: object, apiVersion: string, kind: string): object {
  if (!("items" in found) || !Array.isArray(found.items)) return found;
  return { ...found, items: found.items.map((item: object) => ({ apiVersion, kind, ...item })) };
}

export async function helmTemplate(
  files: ChartFiles,
  { release, namespace, values }: Release,
  withCrds: boolean,
  parent: pulumi.Resource,
): Promise<Hook[]> {
  // Only its owner can enter the folder, which matters since lookups may have found Secrets.
  const folder = mkdtempSync(join(tmpdir(), "keelson-chart-"));
  try {
    for (const [name, content] of files) {
      const path = join(folder, "chart", name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
    const jsonOpts = JSON.stringify({
      path: folder,
      chart: "chart",
      release_name: release,
      namespace,
      values,
      skip_crd_rendering: !withCrds,
      // The provider would also drop a hook that is for both a test and an install.
      include_test_hook_resources: true,
    });
    const answer: unknown = await pulumi.runtime.invoke(
      "kubernetes:helm:template",
      { jsonOpts },
      { parent },
    );
    const { result } = (answer ?? {}) as { result?: Partial<Hook>[] };
    if (!result) throw new Error("the provider gave no answer. Run pulumi up again.");
    return result.map((object) => ({ metadata: {}, ...object }) as Hook);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
