import type { ResourceTransform } from "@pulumi/pulumi";
import { withRunSettings } from "../engine/pulumi/internals.ts";

/** While the cluster hibernates, every resource that needs the API stays as the state has it. */
export function ignoreChangesWhileHibernated(isAsleep: Promise<boolean>): ResourceTransform {
  return withRunSettings(async ({ custom, type, props, opts }) => {
    if (!custom || !/^(kubernetes:|pulumi:providers:kubernetes$|command:)/.test(type))
      return undefined;
    if (!(await isAsleep)) return undefined;
    // The provider stores a Secret's stringData as data.
    const stored = "stringData" in props ? ["data"] : [];
    const ignoreChanges = [...(opts.ignoreChanges ?? []), ...Object.keys(props), ...stored];
    return { props, opts: { ...opts, ignoreChanges } };
  });
}
