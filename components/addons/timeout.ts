import type { ResourceTransform } from "@pulumi/pulumi";
import { inProgram } from "../host/in-program.ts";
import { isMap } from "../spec/index.ts";
import { revealed } from "./revealed.ts";

/** As an option and not an annotation, so that a new timeout changes no object. */
export function waitingAtMost(seconds: number): ResourceTransform {
  const time = `${seconds}s`;
  return inProgram(async ({ custom, type, props, opts }) => {
    if (!custom || !type.startsWith("kubernetes:")) return undefined;
    const metadata = await revealed(props.metadata);
    const { annotations } = isMap(metadata) ? metadata : {};
    // The option would override the object's own annotation.
    if (isMap(annotations) && "pulumi.com/timeoutSeconds" in annotations) return undefined;
    const customTimeouts = { create: time, update: time, delete: time };
    return { props, opts: { ...opts, customTimeouts } };
  });
}
