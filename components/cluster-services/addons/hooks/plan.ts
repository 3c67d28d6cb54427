// Decides which of a chart's hooks are due, and says how to run them.
import { describe, isCrd } from "../../../workload/api-object.ts";
import type { ChartFiles } from "./chart-files.ts";
import { createMissingCrds } from "./crds.ts";
import { type Action, describeAll, type Hook, type HookEvent, hooksFor } from "./hook.ts";
import { isInstalled } from "./installed.ts";
import { deleteRecord, readRecord, type ReleaseRecord, writeRecord } from "./record.ts";
import { valuesOfSecrets, wordsFromSecrets } from "./redact.ts";
import { digestOf, filesOf, type Release } from "./release.ts";
import { type RunArgs, runHooks } from "./run.ts";
import type { Template } from "./template.ts";
import { refuseUnknownKinds } from "./unknown-kinds.ts";

/** Work that an `up` does and a preview lists. */
export interface Step {
  /** In order, each as "EVENT KIND NAME". */
  readonly hooks: readonly string[];
  readonly notes: readonly string[];
  readonly run: () => Promise<void>;
}

export interface Plan {
  readonly before?: Step | undefined;
  /** Call once `before` has run. */
  readonly after?: () => Step | undefined;
}

export interface PlanArgs extends Omit<RunArgs, "timeout"> {
  readonly template: Template;
  /** Whether the stack's state has this release. */
  readonly isKnown: boolean;
}

type Render = (action: Action, revision: number, withCrds?: boolean) => Promise<Hook[]>;

export const describeEach = (event: HookEvent, hooks: readonly Hook[]): string[] =>
  hooks.map((hook) => `${event} ${describe(hook)}`);

export async function planHooks(release: Release, args: PlanArgs): Promise<Plan> {
  const { api, template, isKnown } = args;
  const [record, digest] = await Promise.all([readRecord(api, release), digestOf(release)]);
  const isDone = record?.digest === digest && record.pending === undefined;
  if (isKnown && isDone) return {};

  const files = await filesOf(release);
  const render: Render = async (action, revision, withCrds) =>
    mayHaveHooks(files, release) ? template({ files, action, revision, withCrds }) : [];
  if (mayHaveHooks(files, release) && !release.skipHooks.includes("unknown")) {
    const action = record && isKnown ? "upgrade" : "install";
    const revision = (record?.revision ?? 0) + 1;
    await refuseUnknownKinds(template, { files, action, revision, values: release.values });
  }
  const change = { ...args, release, files, digest, render };
  if (record && isKnown) return planFrom(record, change);

  // A record that the state does not know may have come back with a restore, without its objects.
  const asNew = await render("install", 1);
  const exists = (await isInstalled(api, release.release, asNew)) ?? record !== undefined;
  if (!exists) return planFrom(undefined, change, asNew);
  if (record) return isDone ? {} : planFrom(record, change);

  // Install hooks assume that there is no data yet. Upgrade hooks are made for a chart in use.
  const unrecorded = { digest: "", revision: 1, deleteHooks: [], secrets: [] };
  const plan = await planFrom(unrecorded, change);
  const missed = (["pre", "post"] as const).flatMap((when) => {
    const upgrading = hooksFor(`${when}-upgrade`, asNew);
    return hooksFor(`${when}-install`, asNew).filter((hook) => !upgrading.includes(hook));
  });
  if (!plan.before || missed.length === 0) return plan;
  const note = `Its objects exist already, so it counts as upgraded, and these install hooks do not run: ${describeAll([...new Set(missed)])}.`;
  return { ...plan, before: { ...plan.before, notes: [...plan.before.notes, note] } };
}

/** Most charts have no hooks, and need no second rendering. */
const mayHaveHooks = (files: ChartFiles, { values }: Release): boolean =>
  [JSON.stringify(values), ...files.values()].some((text) => text.includes("helm.sh/hook"));

interface Change extends PlanArgs {
  readonly release: Release;
  readonly files: ChartFiles;
  readonly digest: string;
  readonly render: Render;
}

async function planFrom(
  previous: ReleaseRecord | undefined,
  { release, files, digest, render, api, say }: Change,
  asNew?: Hook[],
): Promise<Plan> {
  const { timeout, skipHooks } = release;
  const isResumed = previous?.digest === digest;
  const revision = (previous?.revision ?? 0) + (isResumed ? 0 : 1);
  const first: Action = previous ? "upgrade" : "install";
  // An install has not ended until its last hooks have succeeded, whatever was edited since.
  const last = previous?.pending ?? first;
  const renderPreAndPost = async (known?: Hook[]): Promise<Record<"pre" | "post", Hook[]>> => {
    const post = known ?? (await render(last, revision));
    return { pre: isResumed || first === last ? post : await render(first, revision), post };
  };
  let rendered = await renderPreAndPost(asNew);

  const events = { pre: `pre-${first}`, post: `post-${last}` } as const;
  const due = (when: "pre" | "post"): Hook[] =>
    skipHooks.includes(events[when]) ? [] : hooksFor(events[when], rendered[when]);
  const saveRecord = (pending?: Action): Promise<void> => {
    const objects = rendered.pre;
    const deleteHooks = hooksAround("delete", objects);
    const secrets =
      deleteHooks.length > 0
        ? [
            ...release.secrets,
            ...valuesOfSecrets(objects),
            ...wordsFromSecrets(objects, files, release),
          ]
        : [];
    return writeRecord(api, release, { digest, revision, pending, deleteHooks, secrets });
  };

  const before: Step = {
    hooks: describeEach(events.pre, due("pre")),
    notes: first === "install" ? notesOnOtherHooks(rendered.pre) : [],
    run: async () => {
      if (!previous) await deleteRecord(api, release);
      if (due("pre").length + due("post").length > 0) {
        const templated = rendered.pre.filter(isCrd).map(describe);
        const crds = (await render(first, revision, true))
          .filter(isCrd)
          .filter((crd) => !templated.includes(describe(crd)));
        // .Capabilities now lists the CRDs' kinds, which may change the rendering.
        if (await createMissingCrds(api, crds, timeout)) rendered = await renderPreAndPost();
      }
      await runHooks(events.pre, due("pre"), { api, timeout, say });
      await saveRecord(due("post").length > 0 ? last : undefined);
    },
  };
  const after = (): Step | undefined => {
    if (!isResumed && due("post").length === 0) return undefined;
    const run = async (): Promise<void> => {
      // --target may have left out the step before.
      if ((await readRecord(api, release))?.digest !== digest) return;
      await runHooks(events.post, due("post"), { api, timeout, say });
      await saveRecord();
    };
    return { hooks: describeEach(events.post, due("post")), notes: [], run };
  };
  return { before: isResumed ? undefined : before, after };
}

function hooksAround(action: "delete" | "rollback", rendered: readonly Hook[]): Hook[] {
  const events = [`pre-${action}`, `post-${action}`] as const;
  return [...new Set(events.flatMap((event) => hooksFor(event, rendered)))];
}

function notesOnOtherHooks(rendered: readonly Hook[]): string[] {
  const noteOn = (kind: "delete" | "rollback", text: string): string[] => {
    const hooks = hooksAround(kind, rendered);
    return hooks.length > 0 ? [`${text}: ${describeAll(hooks)}.`] : [];
  };
  return [
    ...noteOn("delete", "Removing it will take a setting for its delete hooks"),
    ...noteOn(
      "rollback",
      "Going back to an earlier version is an upgrade, so these rollback hooks never run",
    ),
  ];
}
