// Reads the annotations of a chart's hooks, and orders them as Helm does.
import { compareText, isMap } from "../../../spec/index.ts";
import type { KubernetesObject } from "../manifest.ts";

export type Action = "install" | "upgrade";
export type HookEvent = `${"pre" | "post"}-${Action | "delete" | "rollback"}`;
export type DeletePolicy = "before-hook-creation" | "hook-succeeded" | "hook-failed";

/** A hook may have `generateName` in place of a name. */
export type Hook = Pick<KubernetesObject, "apiVersion" | "kind"> & {
  readonly metadata: {
    readonly name?: string;
    readonly generateName?: string;
    readonly namespace?: string;
    readonly annotations?: unknown;
  };
};

export function annotationOf({ metadata: { annotations } }: Hook, key: string): string | undefined {
  const value = isMap(annotations) ? annotations[key] : undefined;
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}

const wordsOf = (hook: Hook, key: string): string[] | undefined =>
  annotationOf(hook, key)
    ?.split(",")
    .map((word) => word.trim().toLowerCase());

export const isHook = (object: Hook): boolean => annotationOf(object, "helm.sh/hook") !== undefined;

export const hasPolicy = (hook: Hook, policy: DeletePolicy): boolean =>
  (wordsOf(hook, "helm.sh/hook-delete-policy") ?? ["before-hook-creation"]).includes(policy);

export const wantsLogOnSuccess = (hook: Hook): boolean =>
  wordsOf(hook, "helm.sh/hook-output-log-policy")?.includes("hook-succeeded") ?? false;

/** Helm takes anything but a whole number for 0. */
function weightOf(hook: Hook): number {
  const weight = annotationOf(hook, "helm.sh/hook-weight") ?? "";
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

export function describe({ kind, metadata: { namespace, name, generateName = "" } }: Hook): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name ?? `${generateName}*`}`;
}

export const describeAll = (hooks: readonly Hook[]): string => hooks.map(describe).join(", ");

const typeOf = ({ apiVersion, kind }: Hook): string =>
  `${apiVersion.replace(/\/?v\w+$/, "")}/${kind}`;

export const runsToCompletion = (hook: Hook): boolean =>
  ["batch/Job", "/Pod"].includes(typeOf(hook));

export const isCrd = (object: Hook): boolean =>
  typeOf(object) === "apiextensions.k8s.io/CustomResourceDefinition";

/** Deleting one of these deletes data, so no policy of a hook does. */
export const holdsData = (object: Hook): boolean =>
  isCrd(object) ||
  ["/Namespace", "/PersistentVolume", "/PersistentVolumeClaim"].includes(typeOf(object));
