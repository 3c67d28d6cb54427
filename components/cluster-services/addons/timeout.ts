import type { ResourceTransform } from "@pulumi/pulumi";
import { serialize, unwrapSecrets, withRunSettings } from "../../engine/pulumi/internals.ts";
import { isMap } from "../../spec/index.ts";

/** As an option and not an annotation, so that a new timeout changes no object. */
export function waitingAtMost(seconds: number): ResourceTransform {
  const time = `${seconds}s`;
  return withRunSettings(async ({ custom, type, props, opts }) => {
    if (!custom || !type.startsWith("kubernetes:")) return undefined;
    const metadata = unwrapSecrets(await serialize(props.metadata));
    const { annotations } = isMap(metadata) ? metadata : {};
    // The option would override the object's own annotation.
    if (isMap(annotations) && "pulumi.com/timeoutSeconds" in annotations) return undefined;
    const customTimeouts = { create: time, update: time, delete: time };
    return { props, opts: { ...opts, customTimeouts } };
  });
}
