import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { type BackupOptions, backUp } from "../../../cli/backup/back-up.ts";
import { newKey, startSshServer } from "../../contract/ssh-server.ts";
import { main, runMain } from "./run-command.ts";

// The hosts are loopback servers, whose stand-in for `sudo` moves $KEELSON to one shared folder.
const server = await startSshServer();
const { host, port, privateKey, hostKey } = server.connection;
const second = await startSshServer();
const content = "a snapshot\n";
const sha256 = createHash("sha256").update(content).digest("hex");
const name = "20260101T000000Z-manual.db";
let root = "";
let notes: string[] = [];
const at = (path: string) => join(root, path);

function write(path: string, text: string) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), text, { mode: 0o755 });
}
const writeTake = (before = "", digest = sha256) =>
  write(
    "host/bin/backup/take.sh",
    `${before}\nprintf 'fact\\tsnapshot\\t${at(name)}\\t${digest}\\n'`,
  );

function writeConfig(ssh: object = {}, more: object = {}) {
  const other = { host, port: second.connection.port, privateKey: second.connection.privateKey };
  const nodes = {
    "cp-1": {
      address: "192.0.2.11",
      role: "control-plane",
      ssh: { host, port, privateKey, ...ssh },
    },
    "cp-2": { address: "192.0.2.12", role: "control-plane", ssh: other },
    // Never pinned, so never dialled.
    "cp-3": { address: "192.0.2.13", role: "control-plane", ssh: { host, port: 1 } },
  };
  const settings = Object.entries({
    kubernetesVersion: "1.34.3",
    ssh: { user: "admin" },
    nodes,
    ...more,
  });
  const entries = settings.map(([key, value]) => [
    `keelson:${key}`,
    { value: typeof value === "string" ? value : JSON.stringify(value) },
  ]);
  write("config.json", JSON.stringify(Object.fromEntries(entries)));
}

function writeState(keys: Record<string, string>) {
  const resource = (type: string, name: string, outputs: object) => ({
    urn: `urn:pulumi:prod::keelson::keelson:index:Cluster$keelson:index:Hosts$${type}::cluster/${name}`,
    type,
    outputs,
  });
  const machine = (node: string, hostKey: string) =>
    resource("command:remote:Command", `${node}/machine`, {
      connection: {
        "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
        plaintext: JSON.stringify({ hostKey, privateKey }),
      },
    });
  const resources = [
    resource("pulumi:index:Stash", "identity", { output: "ours" }),
    ...Object.entries(keys).map(([node, key]) => machine(node, key)),
    { ...machine("cp-1", newKey().public), delete: true },
  ];
  write("stack.json", JSON.stringify({ deployment: { resources } }));
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "keelson-backup-"));
  notes = [];
  vi.spyOn(console, "error").mockImplementation((text) => notes.push(text));
  mkdirSync(at("here"));
  write("bin/pulumi", `#!/bin/sh\necho "$*" >>${at("calls")}\ncat ${root}/$1.json`);
  write("bin/sudo", `#!/bin/sh\nshift\nKEELSON=${at("host")} exec "$@"`);
  write("host/claim", "ours/cp-1\n");
  write(name, content);
  writeTake();
  writeConfig();
  writeState({ "cp-1": hostKey, "cp-2": second.connection.hostKey });
  vi.stubEnv("PATH", `${at("bin")}:/usr/bin:/bin`);
  vi.stubEnv("SSH_AUTH_SOCK", undefined);
  server.takeActivity();
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});
afterAll(() => {
  server.stop();
  second.stop();
});

const run = (options: Partial<BackupOptions> = {}) => backUp({ folder: at("here"), ...options });

function keelson(...words: string[]) {
  const env = { PATH: process.env.PATH };
  const { promise, resolve } = Promise.withResolvers<object>();
  const child = execFile(
    process.execPath,
    [main, "backup", ...words],
    { env, cwd: at("here") },
    (_, stdout, stderr) => resolve({ status: child.exitCode ?? child.signalCode, stdout, stderr }),
  );
  onTestFinished(() => void child.kill());
  return Object.assign(promise, { child });
}

test("prints only the path of a private copy, with paths from the caller's folder", async () => {
  write("prod.yaml", "");
  const flags = ["--stack", "prod", "--config-file", "../prod.yaml", "--output", "a.db"];
  expect(await keelson(...flags)).toEqual({
    status: 0,
    stdout: `${at("here/a.db")}\n`,
    stderr: `Taking a snapshot on cp-1.\nDownloading ${at(name)}.\nWithout backup.recoveryKey, only this stack can restore it. Make one with \`keelson recovery-key\`.\n`,
  });
  expect(readdirSync(at("here"))).toEqual(["a.db"]);
  expect(readFileSync(at("here/a.db"), "utf8")).toBe(content);
  expect(statSync(at("here/a.db")).mode & 0o777).toBe(0o600);
  expect(readFileSync(at("calls"), "utf8")).toMatch(
    new RegExp(
      `^config .*--config-file=${at("prod.yaml")} .*--stack=prod\nstack .*--stack=prod\n$`,
    ),
  );
});

test("says in one line that pulumi is missing, and exits 1", async () => {
  vi.stubEnv("PATH", at("here"));
  const stderr = "pulumi is not on PATH, and only it can read the stack. Install it.\n";
  expect(await runMain("backup")).toEqual({ status: 1, stdout: "", stderr });
});

test("leaves no part of a file when it is interrupted", async () => {
  write(
    "bin/sudo",
    `#!/bin/sh\nshift\n[ $1 != cat ] || exec sleep 10\nKEELSON=${at("host")} exec "$@"`,
  );
  const running = keelson();
  await vi.waitUntil(() => readdirSync(at("here")).length > 0, 50_000);
  running.child.kill("SIGINT");
  expect(await running).toMatchObject({ status: "SIGINT" });
  expect(readdirSync(at("here"))).toEqual([]);
});

test("keeps the snapshot's name, and passes on the script's warnings", async () => {
  writeTake("echo Saving; echo The upload failed. >&2");
  expect(await run()).toBe(at(`here/${name}`));
  expect(notes).toContain("The upload failed.");
});

test("moves on from a host with a strange key, where it runs nothing", async () => {
  writeState({ "cp-1": newKey().public, "cp-2": second.connection.hostKey });
  write("host/claim", "ours/cp-2\n");
  await run();
  expect(notes[1]).toContain("cp-1: the host's SSH key is not the pinned one");
  expect(server.takeActivity().scripts).toEqual([]);
});

test("prefers the stack file's host key to the state's", async () => {
  writeState({ "cp-1": newKey().public });
  writeConfig({ hostKey });
  await run({ node: "cp-1" });
});

test("names every node when none answers", async () => {
  const closed = await startSshServer();
  closed.stop();
  writeConfig({ port: closed.connection.port });
  writeState({ "cp-1": hostKey });
  await expect(run()).rejects.toThrow("No snapshot was downloaded. Tried cp-1, cp-2, cp-3;");
  expect(notes.slice(1)).toEqual([
    expect.stringMatching(/^cp-1: .* is unreachable over SSH/),
    "cp-2 has no pinned host key yet. Run pulumi up first.",
    "cp-3 has no pinned host key yet. Run pulumi up first.",
  ]);
});

test.each([
  ["is not this node of this stack's cluster", () => write("host/claim", "theirs/cp-1\n")],
  ["is not part of a cluster", () => rmSync(at("host/claim"))],
  ["it is hibernating", () => write("host/asleep", "")],
  ["lacks the scripts for backups. Run pulumi up", () => rmSync(at("host/bin/backup/take.sh"))],
  ["took no snapshot: etcd is down", () => writeTake("echo etcd is down >&2; exit 1")],
  ["named no snapshot", () => writeTake("exit")],
  ["SHA-256 is not the snapshot's", () => writeTake("", "0".repeat(64))],
  ["did not send the file: cat:", () => rmSync(at(name))],
])("keeps nothing from a host, and says: %s", async (words, arrange) => {
  arrange();
  await expect(run({ node: "cp-1" })).rejects.toThrow("Tried cp-1;");
  expect(notes.at(-1)).toContain(words);
  expect(readdirSync(at("here"))).toEqual([]);
});

const failing = (words: string) => () =>
  write("bin/pulumi", `#!/bin/sh\necho "error: ${words}" >&2\nexit 1`);

test.each<[string, () => unknown]>([
  ["The cluster is hibernating", () => writeConfig({}, { hibernated: true })],
  ["dsn: unknown key", () => writeConfig({}, { dsn: {} })],
  ["The stack has no cluster", () => write("stack.json", '{"deployment":{}}')],
  ["No stack is selected", failing("no stack selected; please use one")],
  ["There is no stack named prod", failing("no stack named 'prod' found")],
  ["pulumi config failed: incorrect passphrase", failing("incorrect passphrase")],
  ["pulumi stack did not print JSON. Check", () => write("stack.json", "a secret")],
  ["absent.yaml is not a file", () => ({ configFile: at("absent.yaml") })],
  ['"w" is not a living control-plane node. Use one of cp-1, cp-2, cp-3.', () => ({ node: "w" })],
  ["exists, and is never replaced", () => ({ output: at(name) })],
  ["is not a folder that can be written to (ENOENT)", () => ({ output: at("no/a.db") })],
  ["is not a folder that can be written to (ENOTDIR)", () => ({ output: at(`${name}/a.db`) })],
])("refuses before it dials: %s", async (words, arrange) => {
  await expect(run(arrange() ?? {})).rejects.toThrow(words);
  expect(server.takeActivity().dials).toBe(0);
});

test("does not replace a file that appears during the download", async () => {
  const appear = `[ $1 != cat ] || echo mine >${at("here/a.db")}`;
  write("bin/sudo", `#!/bin/sh\nshift\n${appear}\nKEELSON=${at("host")} exec "$@"`);
  await expect(run({ output: at("here/a.db") })).rejects.toThrow("is never replaced");
  expect(readdirSync(at("here"))).toEqual(["a.db"]);
  expect(readFileSync(at("here/a.db"), "utf8")).toBe("mine\n");
});
