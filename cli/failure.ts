import { SpecError } from "../components/spec/index.ts";

/** Ends a command with its message alone: the cause, then the fix. */
export class Failure extends Error {
  override readonly name = "Failure";
}

/** One problem in the user's input. `path` is a file, a line or an argument. */
export const inputError = (path: string, message: string): SpecError =>
  new SpecError([{ path, message }]);

/** A system call's code, such as ENOENT, for a message. */
export const errorCode = (error: unknown): string =>
  (error as NodeJS.ErrnoException).code ?? "an error";
