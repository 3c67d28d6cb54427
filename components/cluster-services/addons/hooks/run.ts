// Runs the hooks of one event, one at a time, with Helm's deletion policies.
import { describe, holdsData, isCrd } from "../../../workload/api-object.ts";
import { type Api, isAppliedByPulumi, type LiveObject } from "./api.ts";
import { untilComplete } from "./completion.ts";
import { untilEstablished } from "./crds.ts";
import { HookError } from "./error.ts";
import { hasPolicy, type Hook, type HookEvent, isHook, runsToCompletion } from "./hook.ts";

export interface RunArgs {
  readonly api: Api;
  /** For each hook, in seconds. */
  readonly timeout: number;
  readonly say: (text: string) => Promise<void>;
}

/** `hooks` are in order. */
export async function runHooks(
  event: HookEvent,
  hooks: readonly Hook[],
  args: RunArgs,
): Promise<void> {
  const succeeded: LiveObject[] = [];
  const deleteSucceeded = async (): Promise<void> => {
    for (const hook of succeeded.toReversed()) {
      if (hasPolicy(hook, "hook-succeeded")) await remove(hook, args);
    }
  };
  try {
    for (const hook of hooks) {
      const created = await start(hook, args);
      if (!created) continue;
      await finish(created, args);
      succeeded.push(created);
    }
  } catch (error) {
    if (!(error instanceof HookError)) throw error;
    // Only the first error is reported, and the next run removes what is left.
    await deleteSucceeded().catch(() => undefined);
    throw new HookError(
      `its ${event} hooks stopped: ${error.message}\nCorrect that. The next pulumi up runs them again.`,
    );
  }
  await deleteSucceeded();
}

/** Undefined if an existing object is kept in place of the hook. */
async function start(hook: Hook, args: RunArgs): Promise<LiveObject | undefined> {
  const { api, say } = args;
  const live = hook.metadata.name ? await api.get(hook) : undefined;
  if (!live) return api.create(hook);

  const isEarlierRun = isHook(live) && !isAppliedByPulumi(live);
  if (isEarlierRun && isCrd(hook)) {
    await api.patch(hook, "apply-patch+yaml");
    return live;
  }
  if (isEarlierRun && isReplaceable(hook)) {
    await remove(live, args);
    return api.create(hook);
  }
  if (runsToCompletion(hook) || !(isHook(live) || isAppliedByPulumi(live) || holdsData(hook))) {
    throw new HookError(
      `${describe(hook)} exists, and no hook made it. Delete it, or give the hook another name in the chart's values.`,
    );
  }
  await say(`${describe(hook)} exists, and stays as it is.`);
  return undefined;
}

/** Helm would fail on what a failed or interrupted run has left, and no hook could run again. */
const isReplaceable = (hook: Hook): boolean =>
  !holdsData(hook) &&
  (runsToCompletion(hook) ||
    hasPolicy(hook, "before-hook-creation") ||
    hasPolicy(hook, "hook-succeeded"));

async function finish(created: LiveObject, args: RunArgs): Promise<void> {
  const { api, timeout, say } = args;
  if (isCrd(created)) await untilEstablished(api, created, timeout);
  if (!runsToCompletion(created)) return;
  const log = await untilComplete(api, created, timeout).catch(async (error: unknown) => {
    if (hasPolicy(created, "hook-failed")) await remove(created, args).catch(() => undefined);
    throw error;
  });
  await say([`${describe(created)} has succeeded.`, ...log].join("\n"));
}

async function remove(hook: LiveObject, { api, timeout }: RunArgs): Promise<void> {
  if (holdsData(hook)) return;
  await api.delete(hook);
  const isGone = async (): Promise<boolean> =>
    (await api.get(hook))?.metadata.uid !== hook.metadata.uid;
  if (await api.until(timeout, isGone)) return;
  throw new HookError(`the deletion of ${describe(hook)} has not ended. Look at its finalizers.`);
}
