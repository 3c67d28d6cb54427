// Waits for a hook's Job or Pod to end.
import { conditionOf, describe } from "../../../workload/api-object.ts";
import { type Api, type LiveObject } from "./api.ts";
import { logsOf, warningsAbout } from "./diagnose.ts";
import { HookError } from "./error.ts";
import { wantsLogOnSuccess } from "./hook.ts";

/** Logs are fetched while polling, since a failed Job may delete its pod at once. */
const pollsPerLog = 4;

const hasSucceeded = (hook: LiveObject): boolean =>
  hook.status?.phase === "Succeeded" || conditionOf(hook, "Complete") !== undefined;

function failureOf(hook: LiveObject): string | undefined {
  if (hook.status?.phase === "Failed") return "failed";
  const failed = conditionOf(hook, "Failed");
  return failed && `failed (${failed.reason ?? "for no stated reason"})`;
}

/** Returns the log, if the hook asks to have it shown. */
export async function untilComplete(
  api: Api,
  created: LiveObject,
  seconds: number,
): Promise<string[]> {
  const seen = { hook: created, logs: [] as string[], polls: 0, isGone: false };
  const keepLogs = async (): Promise<void> => {
    const logs = await logsOf(api, seen.hook);
    if (logs.length > 0) seen.logs = logs;
  };
  await api.until(seconds, async () => {
    const live = await api.get(created);
    // With ttlSecondsAfterFinished, a Job may finish and be deleted between two polls.
    seen.isGone = live?.metadata.uid !== created.metadata.uid;
    seen.hook = live && !seen.isGone ? live : await api.lastStateOf(seen.hook);
    if (seen.isGone || hasSucceeded(seen.hook) || failureOf(seen.hook)) return true;
    if (++seen.polls % pollsPerLog === 0) await keepLogs();
    return false;
  });
  if (hasSucceeded(seen.hook) && !wantsLogOnSuccess(created)) return [];
  await keepLogs();
  if (hasSucceeded(seen.hook)) return seen.logs;

  const fault =
    failureOf(seen.hook) ??
    (seen.isGone
      ? "was deleted before it had succeeded"
      : `did not end within the add-on's timeout of ${seconds} seconds`);
  const evidence = [...(await warningsAbout(api, seen.hook)), ...seen.logs];
  throw new HookError([`${describe(created)} ${fault}.`, ...evidence].join("\n"));
}
