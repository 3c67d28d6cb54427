import { node } from "@pulumi/kubernetes";
import type { Feature } from "../../../engine/feature.ts";
import { childOptions } from "../../../workload/child-options.ts";
import { renderRuntimeClass } from "./render-runtimes.ts";

/** Lets pods ask for an extra runtime, and sends them to the nodes that have it. */
export const runtimeClasses: Feature = {
  name: "runtime-classes",
  isOn: ({ containerd }) => Object.keys(containerd.runtimes).length > 0,
  stage: "objects",
  reservedObjects: ({ containerd }) =>
    Object.keys(containerd.runtimes).map((name) => `RuntimeClass ${name}`),
  resources: ({ name, spec, options }, parent) => {
    const child = childOptions(parent, options);
    for (const [handler, runtime] of Object.entries(spec.containerd.runtimes)) {
      new node.v1.RuntimeClass(`${name}-${handler}`, renderRuntimeClass(handler, runtime), child);
    }
  },
};
