import type { ResourceTransform } from "@pulumi/pulumi";
import { isMap } from "../spec/index.ts";

/** As an option and not an annotation, so that a new timeout changes no object. */
export function waitingAtMost(seconds: number): ResourceTransform {
  const time = `${seconds}s`;
  return ({ custom, type, props, opts }) => {
    const { annotations } = isMap(props.metadata) ? props.metadata : {};
    // The option would override the object's own annotation.
    const hasOwn = isMap(annotations) && "pulumi.com/timeoutSeconds" in annotations;
    if (!custom || !type.startsWith("kubernetes:") || hasOwn) return undefined;
    const customTimeouts = { create: time, update: time, delete: time };
    return { props, opts: { ...opts, customTimeouts } };
  };
}
