// Decides which of a chart's hooks are due, and says how to run them.
import type { ChartFiles } from "./chart-files.ts";
import { createMissingCrds } from "./crds.ts";
import { type Action, describe, describeAll, type Hook, type HookEvent } from "./hook.ts";
import { hooksFor, isCrd } from "./hook.ts";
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
  /** To be asked once `before` has run. */
  readonly after?: () => Step | undefined;
}

export interface PlanArgs extends Omit<RunArgs, "timeout"> {
  readonly template: Template;
  /** Whether the stack's state has this release. */
  readonly isKnown: boolean;
}

type Render = (action: Action, revision: number, withCrds?: boolean) => Promise<Hook[]>;

export const listed = (event: HookEvent, hooks: readonly Hook[]): string[] =>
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
    const [action, revision] = [
      record && isKnown ? "upgrade" : "install",
      (record?.revision ?? 0) + 1,
    ] as const;
    await refuseUnknownKinds(template, { files, action, revision, values: release.values });
  }
  const change = { ...args, release, files, digest, render };
  if (record && isKnown) return planFrom(record, change);

  // A record that the state does not know may have come back with a restore, without its objects.
  const asNew = await render("install", 1);
  const exists = (await isInstalled(api, release.release, asNew)) ?? record !== undefined;
  if (!exists) return planFrom(undefined, change, asNew);
  if (record) return isDone ? {} : planFrom(record, change);

  // Install hooks take it that there is no data yet. Upgrade hooks are made for a chart in use.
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

/** Most charts have none, and need no second rendering. */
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
  const renderBoth = async (known?: Hook[]): Promise<Record<"pre" | "post", Hook[]>> => {
    const post = known ?? (await render(last, revision));
    return { pre: isResumed || first === last ? post : await render(first, revision), post };
  };
  let rendered = await renderBoth(asNew);

  const events = { pre: `pre-${first}`, post: `post-${last}` } as const;
  const due = (when: "pre" | "post"): Hook[] =>
    skipHooks.includes(events[when]) ? [] : hooksFor(events[when], rendered[when]);
  const note = (pending?: Action): Promise<void> => {
    const all = (["pre-delete", "post-delete"] as const).flatMap((it) =>
      hooksFor(it, rendered.pre),
    );
    const secretsOf = (objects: Hook[]): string[] => [
      ...release.secrets,
      ...valuesOfSecrets(objects),
      ...wordsFromSecrets(objects, files, release),
    ];
    const secrets = all.length > 0 ? secretsOf(rendered.pre) : [];
    const deleteHooks = [...new Set(all)];
    return writeRecord(api, release, { digest, revision, pending, deleteHooks, secrets });
  };

  const before: Step = {
    hooks: listed(events.pre, due("pre")),
    notes: first === "install" ? notesOnOtherHooks(rendered.pre) : [],
    run: async () => {
      if (!previous) await deleteRecord(api, release);
      if (due("pre").length + due("post").length > 0) {
        const templated = rendered.pre.filter(isCrd).map(describe);
        const crds = (await render(first, revision, true))
          .filter(isCrd)
          .filter((crd) => !templated.includes(describe(crd)));
        // .Capabilities has their kinds from now on.
        if (await createMissingCrds(api, crds, timeout)) rendered = await renderBoth();
      }
      await runHooks(events.pre, due("pre"), { api, timeout, say });
      await note(due("post").length > 0 ? last : undefined);
    },
  };
  const after = (): Step | undefined => {
    if (!isResumed && due("post").length === 0) return undefined;
    const run = async (): Promise<void> => {
      // --target may have left out the step before.
      if ((await readRecord(api, release))?.digest !== digest) return;
      await runHooks(events.post, due("post"), { api, timeout, say });
      await note();
    };
    return { hooks: listed(events.post, due("post")), notes: [], run };
  };
  return { before: isResumed ? undefined : before, after };
}

function notesOnOtherHooks(rendered: readonly Hook[]): string[] {
  const noteOn = (kind: "delete" | "rollback", text: string): string[] => {
    const hooks = new Set([
      ...hooksFor(`pre-${kind}`, rendered),
      ...hooksFor(`post-${kind}`, rendered),
    ]);
    return hooks.size > 0 ? [`${text}: ${describeAll([...hooks])}.`] : [];
  };
  return [
    ...noteOn("delete", "Removing it will take a setting for its delete hooks"),
    ...noteOn(
      "rollback",
      "Going back to an earlier version is an upgrade, so these rollback hooks never run",
    ),
  ];
}
