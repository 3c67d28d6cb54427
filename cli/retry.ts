import pRetry, { type Options } from "p-retry";
import { Failure } from "./failure.ts";

/** A failure that may not recur, such as a dropped connection or a locked file. */
export class TransientError extends Failure {}

export function retryTransient<Result>(
  attempt: () => Result | Promise<Result>,
  options: Options,
): Promise<Result> {
  return pRetry(attempt, {
    ...options,
    shouldRetry: ({ error }) => error instanceof TransientError,
  });
}
