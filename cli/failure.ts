/** Ends a command with its message alone: the cause, then the fix. */
export class Failure extends Error {
  override readonly name = "Failure";
}
