/** The message is for the user, gives the fix, and follows the add-on's path. It may quote secrets. */
export class HookError extends Error {}
