import { RunError } from "@pulumi/pulumi";
import { type Problem, SpecError } from "../../spec/index.ts";

/** Ends the run with this text alone. The SDK would prefix it once for each input that waited. */
export function refusal(text: string): Error {
  const unchangeable = { get: () => text, set: () => undefined };
  // Once the stack has its outputs, the SDK prints an error's stack in place of its message.
  return Object.defineProperties(new RunError(text), {
    message: unchangeable,
    stack: unchangeable,
  });
}

export const refusalOf = (problems: readonly Problem[]): Error =>
  refusal(`Refused; no host was changed.\n${new SpecError(problems).message}`);
