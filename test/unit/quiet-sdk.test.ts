import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

// In a process of its own, since the changes are for good.
const probe = `
  import "./stacks/quick-start.ts";
  const { log } = await import("@pulumi/pulumi");
  const { default: debuggable } = await import("@pulumi/pulumi/runtime/debuggable.js");
  const { default: settings } = await import("@pulumi/pulumi/runtime/settings.js");
  settings.excessiveDebugOutput = true;
  await log.debug("message");
  const promise = Promise.resolve();
  await debuggable.debuggablePromise(promise, "probe");
  const hasFrames = (stack) => stack.includes(" at ");
  console.log("promise", hasFrames(promise._debugStackTrace), "error", hasFrames(new Error().stack));
`;

test.for([
  ["", "promise false error true\n"],
  ["1", "debug: [runtime] message\npromise true error true\n"],
])("with KEELSON_DEBUG=%j, the SDK's debugging aids give %j", ([KEELSON_DEBUG, printed]) => {
  const output = execFileSync(process.execPath, ["--input-type=module", "--eval", probe], {
    cwd: join(import.meta.dirname, "../.."),
    env: { KEELSON_DEBUG },
    encoding: "utf8",
  });
  expect(output).toBe(printed);
});
