// Reads the annotations of a chart's hooks, and orders them as Helm does.
import { compareText } from "../../../spec/index.ts";
import { annotationOf, describe, groupKindOf } from "../../../workload/api-object.ts";
import type { PartialObject } from "../../../workload/api-object.ts";

export type Action = "install" | "upgrade";
export type HookEvent = `${"pre" | "post"}-${Action | "delete" | "rollback"}`;
export type DeletePolicy = "before-hook-creation" | "hook-succeeded" | "hook-failed";

export type Hook = PartialObject;

export function annotationText(hook: Hook, key: string): string | undefined {
  const value = annotationOf(hook, key);
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}

const wordsOf = (hook: Hook, key: string): string[] | undefined =>
  annotationText(hook, key)
    ?.split(",")
    .map((word) => word.trim().toLowerCase());

export const isHook = (object: Hook): boolean =>
  annotationText(object, "helm.sh/hook") !== undefined;

export const hasPolicy = (hook: Hook, policy: DeletePolicy): boolean =>
  (wordsOf(hook, "helm.sh/hook-delete-policy") ?? ["before-hook-creation"]).includes(policy);

export const wantsLogOnSuccess = (hook: Hook): boolean =>
  wordsOf(hook, "helm.sh/hook-output-log-policy")?.includes("hook-succeeded") ?? false;

/** Helm takes anything but a whole number for 0. */
function weightOf(hook: Hook): number {
  const weight = annotationText(hook, "helm.sh/hook-weight") ?? "";
  return /^[-+]?\d+$/.test(weight) ? Number(weight) : 0;
}

/** By weight, then by name. Helm has sorted `rendered` by kind, which decides the rest. */
export function hooksFor(event: HookEvent, rendered: readonly Hook[]): Hook[] {
  return rendered
    .filter((object) => wordsOf(object, "helm.sh/hook")?.includes(event))
    .sort(
      (a, b) =>
        weightOf(a) - weightOf(b) || compareText(a.metadata.name ?? "", b.metadata.name ?? ""),
    );
}

export const describeAll = (hooks: readonly Hook[]): string => hooks.map(describe).join(", ");

export const runsToCompletion = (hook: Hook): boolean =>
  ["batch/Job", "core/Pod"].includes(groupKindOf(hook));
