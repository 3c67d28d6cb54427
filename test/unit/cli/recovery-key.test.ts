import { afterEach, expect, vi } from "vitest";
import { addFirstRecoveryKey, addRecoveryKey } from "../../../cli/backup/recovery-key.ts";
import { checkRecoveryKey } from "../../../components/operations/restore/sealing.ts";
import { test } from "../../fixtures/hosts/fake-host.ts";
import { recoveryKey } from "../../fixtures/keys.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** A project whose stack has these `backup` settings, and a Pulumi that notes what is set. */
function setUp(host, backup, defaults = {}) {
  host.write("Pulumi.yaml", JSON.stringify({ name: "keelson", config: defaults }));
  host.write("config", JSON.stringify({ "keelson:backup": { objectValue: backup } }));
  host.fake(
    "pulumi",
    `cd ${host.root}; if [ "$2" = set ]; then echo "$*" >words; cat >value; else cat config; fi`,
  );
  vi.stubEnv("PATH", `${host.path("commands")}:${process.env.PATH}`);
  vi.spyOn(process, "cwd").mockReturnValue(host.root);
}

test("a new key is stored as a secret, and is on no command line", async ({ host }) => {
  setUp(host, { s3: {} });
  await addRecoveryKey({ stack: "prod" });
  expect(host.read("value")).toMatch(/^AGE-SECRET-KEY-1\w{58}$/);
  expect(await checkRecoveryKey(host.read("value"))).toEqual([]);
  expect(host.read("words")).toBe(
    "config set --path keelson:backup.recoveryKey --secret --non-interactive --color=never --stack=prod\n",
  );
});

test("a key is replaced only on request, and then kept behind the new one", async ({ host }) => {
  setUp(host, { recoveryKey });
  await expect(addRecoveryKey({})).rejects.toThrow("has a recovery key already");
  expect(host.has("value")).toBe(false);
  await addRecoveryKey({ replace: true });
  expect(host.read("value").split("\n")).toEqual([expect.stringMatching(/^AGE-/), recoveryKey]);
});

test("the project's backup settings are not dropped", async ({ host }) => {
  setUp(host, { every: "1h" }, { "keelson:backup": { value: { every: "1h" } } });
  await expect(addRecoveryKey({})).rejects.toThrow("would replace all of keelson:backup");
  expect(host.has("value")).toBe(false);
});

test("init says what to do if the stack cannot take a key yet", async ({ host }) => {
  setUp(host, undefined);
  const notes = [];
  await addFirstRecoveryKey("prod", (text) => notes.push(text));
  expect([host.has("value"), notes]).toEqual([true, []]);
  host.fake("pulumi", "echo \"error: no stack named 'prod' found\" >&2; exit 255");
  await addFirstRecoveryKey("prod", (text) => notes.push(text));
  expect(notes).toEqual([expect.stringMatching(/no stack named prod.*run keelson recovery-key/)]);
});
