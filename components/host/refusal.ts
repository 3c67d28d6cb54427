import { RunError } from "@pulumi/pulumi";

/** Ends the run with this text alone. The SDK would prefix it once for each input that waited. */
export function refusal(text: string): Error {
  // Resources that come to wait for the refused plan later would each make Node print a warning.
  if (process.listenerCount("rejectionHandled") === 0)
    process.on("rejectionHandled", () => undefined);
  const unchangeable = { get: () => text, set: () => undefined };
  // Once the stack has its outputs, the SDK prints an error's stack in place of its message.
  return Object.defineProperties(new RunError(text), {
    message: unchangeable,
    stack: unchangeable,
  });
}
