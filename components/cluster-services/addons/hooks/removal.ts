// The delete hooks of a chart that has left the stack file. They may delete data, as Longhorn's do,
// so they neither run nor are dropped unless a setting said so.
import { HookError } from "./error.ts";
import { describeAll, hooksFor } from "./hook.ts";
import { describeEach, type Step } from "./plan.ts";
import { deleteRecord, readRecord } from "./record.ts";
import type { HookSettings } from "./release.ts";
import { type RunArgs, runHooks } from "./run.ts";

export async function planRemoval(
  settings: HookSettings,
  { api, say, secrets }: Omit<RunArgs, "timeout"> & { readonly secrets: Set<string> },
): Promise<Step | undefined> {
  const record = await readRecord(api, settings);
  if (!record) return undefined;
  for (const secret of record.secrets) secrets.add(secret);
  const { release, namespace, skipHooks, runPreDeleteHooks, timeout } = settings;
  const [pre = [], post = []] = (["pre-delete", "post-delete"] as const).map((event) =>
    skipHooks.includes(event) ? [] : hooksFor(event, record.deleteHooks),
  );

  const problems: string[] = [];
  if (pre.length > 0 && !runPreDeleteHooks) {
    problems.push(
      `It has pre-delete hooks, which may delete data: ${describeAll(pre)}. Set chart.runPreDeleteHooks to true, or list pre-delete in chart.skipHooks.`,
    );
  }
  if (post.length > 0) {
    problems.push(
      `It has post-delete hooks, which cannot run: ${describeAll(post)}. List post-delete in chart.skipHooks.`,
    );
  }
  if (problems.length > 0) {
    throw new HookError(
      `the release ${namespace}/${release} cannot be removed yet. ${problems.join(" ")} Put the chart back with that, run pulumi up, and then remove it.`,
    );
  }
  const run = async (): Promise<void> => {
    await runHooks("pre-delete", pre, { api, timeout, say });
    await deleteRecord(api, settings);
  };
  return { hooks: describeEach("pre-delete", pre), notes: [], run };
}
