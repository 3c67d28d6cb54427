import { log, type ResourceTransform, RunError } from "@pulumi/pulumi";
import { withRunSettings } from "./internals.ts";

/** The engine buries a transform's error under those of each call that led to it. */
export function reportingRefusals(transform: ResourceTransform): ResourceTransform {
  return withRunSettings(async (args) => {
    try {
      return await transform(args);
    } catch (error) {
      if (RunError.isInstance(error)) await log.error(error.message);
      throw error;
    }
  });
}
