import { join } from "node:path";
import { remote } from "@pulumi/command";
import { secret } from "@pulumi/pulumi";
import { afterAll, beforeAll, expect, test } from "vitest";
import { HANG_UP, newKey, startSshServer } from "./ssh-server.ts";
import { createStack } from "./stack.ts";

const [server, impostor] = await Promise.all([startSshServer(), startSshServer()]);
const { connection } = server;
const FAILING_SCRIPT = 'echo "so far"\n\texit 3 # \x1b é';

function working() {
  new remote.Command("update", { connection, create: "true" });
}

function failing() {
  const command = (name: string, args: object, options?: object) =>
    new remote.Command(name, { connection, create: "true", ...args }, options);

  command("update", { create: FAILING_SCRIPT, stdin: "never printed", logging: "none" });
  command("long", { create: "seq 30000 >&2; false", logging: "none" });
  command("dropped", { create: HANG_UP });
  // More than the server's window and buffer hold together, and time for the sender to fill both.
  command("unread", { create: "sleep 2", stdin: "x".repeat(6_000_000) });
  command("killed", { create: "kill -KILL $$" });
  command("user-key", { connection: { ...connection, privateKey: newKey().private } });
  command("garbled-key", { connection: { ...connection, privateKey: "garbled" } });
  command("garbled-pin", { connection: { ...connection, hostKey: "garbled" } });
  command("host-key", {
    connection: { ...connection, port: impostor.connection.port, dialErrorLimit: 2 },
  });
  command(
    "endless",
    { connection: { ...connection, hostKey: newKey().public, dialErrorLimit: -1 } },
    { customTimeouts: { create: "1s" } },
  );
}

async function runAll() {
  const stack = await createStack();
  try {
    await stack.up(working);
    const failed = await stack.failingUp(failing);
    const reverted = await stack.preview(working);

    const secretTrigger = await stack
      .preview(() => {
        const { stdout } = new remote.Command("source", { connection });
        new remote.Command("triggered", { connection, triggers: [secret(stdout)] });
      })
      .then(() => "", String);

    stack.env.SSH_AUTH_SOCK = join(stack.folder, "gone");
    const staleAgent = await stack.failingUp(() => {
      new remote.Command("agent", { connection, create: "true" });
    });
    return { failed, errors: failed.errors, reverted, secretTrigger, staleAgent };
  } finally {
    await stack.remove();
  }
}

let runs: Awaited<ReturnType<typeof runAll>>;
beforeAll(async () => void (runs = await runAll()));
afterAll(() => [server, impostor].forEach((each) => each.stop()));

test("an error quotes the whole script and its output, whatever `logging` says", () => {
  expect(runs.errors.update).toContain(
    'Process exited with status 3: running "echo \\"so far\\"\\n\\texit 3 # \\x1b é":\nso far\n',
  );
  expect(runs.errors.update).not.toContain("never printed");
  expect(runs.errors.long).toMatch(/false":\n1\n2\n[\d\n]+\n30000\n/);
});

test("an error names the signal that ended the script", () => {
  expect(runs.errors.killed).toContain("Process exited with status 137 from signal KILL: running");
});

test("a script that ends before its input is sent fails, even with status 0", () => {
  expect(runs.errors.unread).toContain('EOF: running "sleep 2"');
});

test("a trigger that is both secret and unknown fails the preview", () => {
  expect(runs.secretTrigger).toContain("malformed secret: missing value");
});

test("a connection that drops midway fails the script", () => {
  expect(runs.errors.dropped).toContain("remote command exited without exit status or exit signal");
});

test("a failed step saves nothing, so reverting shows no diff", () => {
  expect(runs.failed.steps.update).toEqual(["update"]);
  expect(runs.reverted.steps.update).toEqual(["same"]);
  expect(runs.reverted.steps.long).toBeUndefined();
});

test("a wrong host key is retried once more than the limit says, and runs nothing", () => {
  expect(runs.errors["host-key"]).toContain(
    "after 2 failed attempts: ssh: handshake failed: ssh: host key mismatch",
  );
  expect(impostor.takeActivity()).toMatchObject({ dials: 3, scripts: [] });
});

test("a refused key fails the handshake", () => {
  expect(runs.errors["user-key"]).toContain(
    "after 0 failed attempts: ssh: handshake failed: ssh: unable to authenticate",
  );
});

test("unreadable keys are named", () => {
  expect(runs.errors["garbled-key"]).toContain("ssh: no key found");
  expect(runs.errors["garbled-pin"]).toContain("failed to parse host key");
});

test("a custom timeout ends endless dialling", () => {
  expect(runs.errors.endless).toContain("context deadline exceeded");
});

test("a stale SSH_AUTH_SOCK fails even when a key is given", () => {
  expect(runs.staleAgent.errors.agent).toMatch(/dial unix .*gone: connect: no such file/);
});
