import { AsyncLocalStorage } from "node:async_hooks";
import { type ResourceTransform, runtime } from "@pulumi/pulumi";

/**
 * In an inline program of the Automation API, the SDK calls a transform without the run's settings.
 * The transform would take a preview for an up, and the props that it returns would lose their secrecy.
 */
export function inProgram(transform: ResourceTransform): ResourceTransform {
  return AsyncLocalStorage.bind<ResourceTransform>(async (args) => {
    const result = await transform(args);
    if (!result) return undefined;
    const options = { keepOutputValues: true };
    return { ...result, props: await runtime.serializeProperties("props", result.props, options) };
  });
}
