import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

/** Starts load-client.ts with `spawn`. Once it is warm, returns a function that stops it. */
export async function startLoadClient(args, spawn) {
  const child = spawn([process.execPath, join(import.meta.dirname, "load-client.ts"), ...args]);
  const ending = Promise.all([once(child, "exit"), text(child.stderr)]);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // A client that has died cannot be told to stop. Its missing report says so.
  child.stdin.on("error", () => undefined);

  async function nextLine() {
    const { value } = await lines.next();
    if (value) return value;
    const [[code, signal], stderr] = await ending;
    throw new Error(`The load client ended with ${signal ?? code}. ${stderr}`);
  }

  await nextLine();
  return async () => {
    child.stdin.end();
    const report = JSON.parse(await nextLine());
    await ending;
    return report;
  };
}
