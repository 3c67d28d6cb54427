// Turns off two debugging aids of Pulumi's SDK, which cost time for every resource.
// If a release of the SDK renames them, they are merely on again.
import { createRequire } from "node:module";

const sdkModule = (path: string): Record<string, unknown> =>
  createRequire(import.meta.url)(`@pulumi/pulumi/${path}.js`) as Record<string, unknown>;

/** It sends the engine three messages for each resource, even if nobody reads them. */
function dropDebugMessages(): void {
  Reflect.set(sdkModule("log/index"), "debug", () => Promise.resolve());
}

/** It keeps a stack trace with each property's promise, to show if that promise leaks. */
function dropPromiseTraces(): void {
  const debuggable = sdkModule("runtime/debuggable");
  const track = debuggable.debuggablePromise;
  if (typeof track !== "function") return;
  Reflect.set(debuggable, "debuggablePromise", (...args: unknown[]): unknown => {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return Reflect.apply(track, undefined, args) as unknown;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  });
}

export function quietSdk(): void {
  dropDebugMessages();
  dropPromiseTraces();
}
