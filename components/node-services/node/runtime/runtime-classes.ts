import { node } from "@pulumi/kubernetes";
import { ComponentResource, type ComponentResourceOptions } from "@pulumi/pulumi";
import type { Feature } from "../../../engine/feature.ts";
import type { Spec } from "../../../spec/index.ts";
import { renderRuntimeClass } from "./render-runtimes.ts";

/** Lets pods ask for an extra runtime, and sends them to the nodes that have it. */
class RuntimeClasses extends ComponentResource {
  constructor(name: string, { spec }: { spec: Spec }, opts: ComponentResourceOptions = {}) {
    super("keelson:index:RuntimeClasses", name, {}, opts);
    // The SDK hands providers down to children, but neither dependsOn nor deletedWith.
    const options = { parent: this, dependsOn: opts.dependsOn, deletedWith: opts.deletedWith };
    for (const [handler, runtime] of Object.entries(spec.containerd.runtimes)) {
      new node.v1.RuntimeClass(`${name}-${handler}`, renderRuntimeClass(handler, runtime), options);
    }
    this.registerOutputs();
  }
}

export const runtimeClasses: Feature = {
  name: "runtime-classes",
  isOn: ({ containerd }) => Object.keys(containerd.runtimes).length > 0,
  stage: "objects",
  reservedObjects: ({ containerd }) =>
    Object.keys(containerd.runtimes).map((name) => `RuntimeClass ${name}`),
  declare: ({ name, spec, options }) => new RuntimeClasses(name, { spec }, options),
};
