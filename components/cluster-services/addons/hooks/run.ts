// Runs the hooks of one event, one at a time, with Helm's deletion policies.
import { type Api, isAppliedByPulumi, type LiveObject } from "./api.ts";
import { untilComplete } from "./completion.ts";
import { untilEstablished } from "./crds.ts";
import { HookError } from "./error.ts";
import { describe, hasPolicy, holdsData, type Hook, type HookEvent } from "./hook.ts";
import { isCrd, isHook, runsToCompletion } from "./hook.ts";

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
  const tidyUp = async (): Promise<void> => {
    for (const hook of succeeded.toReversed()) {
      if (hasPolicy(hook, "hook-succeeded")) await remove(hook, args);
    }
  };
  try {
    for (const hook of hooks) {
      const made = await start(hook, args);
      if (!made) continue;
      await finish(made, args);
      succeeded.push(made);
    }
  } catch (error) {
    if (!(error instanceof HookError)) throw error;
    // The first fault is the one to tell of, and the next run removes what is left.
    await tidyUp().catch(() => undefined);
    throw new HookError(
      `its ${event} hooks stopped: ${error.message}\nCorrect that. The next pulumi up runs them again.`,
    );
  }
  await tidyUp();
}

/** Undefined if an object that exists stands for the hook. */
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

async function finish(made: LiveObject, args: RunArgs): Promise<void> {
  const { api, timeout, say } = args;
  if (isCrd(made)) await untilEstablished(api, made, timeout);
  if (!runsToCompletion(made)) return;
  const log = await untilComplete(api, made, timeout).catch(async (error: unknown) => {
    if (hasPolicy(made, "hook-failed")) await remove(made, args).catch(() => undefined);
    throw error;
  });
  await say([`${describe(made)} has succeeded.`, ...log].join("\n"));
}

async function remove(hook: LiveObject, { api, timeout }: RunArgs): Promise<void> {
  if (holdsData(hook)) return;
  await api.delete(hook);
  const isGone = async (): Promise<boolean> =>
    (await api.get(hook))?.metadata.uid !== hook.metadata.uid;
  if (await api.until(timeout, isGone)) return;
  throw new HookError(`the deletion of ${describe(hook)} has not ended. Look at its finalizers.`);
}
