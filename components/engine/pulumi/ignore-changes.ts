import type { ResourceTransform } from "@pulumi/pulumi";
import { withRunSettings } from "./internals.ts";

/** The option `ignoreChanges`, for a condition that is known only after the resource is declared. */
export function ignoreChangesIf(holds: () => Promise<boolean>, key: string): ResourceTransform {
  return withRunSettings(async ({ props, opts }) =>
    (await holds()) ? { props, opts: { ...opts, ignoreChanges: [key] } } : undefined,
  );
}
