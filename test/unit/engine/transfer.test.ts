import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { download, runPinned, upload } from "../../../components/engine/ssh/transfer.ts";
import { HANG_UP, newKey, startSshServer } from "../../contract/ssh-server.ts";
import { editNode, nodeOf, specOf } from "../../fixtures/specs.ts";

const server = await startSshServer();
const { host, port, privateKey, hostKey } = server.connection;
const node = nodeOf(specOf(editNode("cp-1", { ssh: { host, port, privateKey } })), "cp-1");
const folder = mkdtempSync(join(tmpdir(), "keelson-transfer-"));
const [source, target] = [join(folder, "source"), join(folder, "target")];
// More than SSH's window.
const content = randomBytes(8 << 20);
writeFileSync(source, content);

beforeEach(() => {
  vi.stubEnv("SSH_AUTH_SOCK", undefined);
  rmSync(target, { force: true });
  server.takeActivity();
});
afterAll(() => {
  vi.unstubAllEnvs();
  server.stop();
  rmSync(folder, { recursive: true });
});

test("a character that arrives in two packets stays whole", async () => {
  const split = "printf '\\303'; sleep 0.1; printf '\\251'";
  const answer = await runPinned(node, hostKey, `${split}; { ${split}; } >&2`, "");
  expect(answer).toMatchObject({ stdout: "é", stderr: "é" });
});

describe.each([
  { transfer: upload, file: source, copy: `cat >${target}`, failure: `did not take ${source}` },
  { transfer: download, file: target, copy: `cat ${source}`, failure: "did not send the file" },
])("$transfer.name", ({ transfer, file, copy, failure }) => {
  test.each([
    ["Ed25519", hostKey],
    ["ECDSA", server.secondHostKey],
  ])("copies every byte, with a pinned %s key", async (_, key) => {
    await transfer(node, key, file, copy);
    expect(readFileSync(target).equals(content)).toBe(true);
  });

  test.each([
    ["another", newKey().public],
    ["no", ""],
  ])("runs nothing when %s key is pinned", async (_, key) => {
    await expect(transfer(node, key, file, copy)).rejects.toThrow(
      "cp-1: the host's SSH key is not the pinned one",
    );
    expect(server.takeActivity().scripts).toEqual([]);
  });

  test.each([
    ["echo The disk is full. >&2; exit 1", "The disk is full."],
    ["exit 3", "exit status 3"],
    ["kill $$", "exit status unknown"],
  ])("reports the failure of `%s`", async (command, words) => {
    await expect(transfer(node, hostKey, file, command)).rejects.toThrow(
      `cp-1 ${failure}: ${words}`,
    );
  });

  test("gives up on a command that stalls", async () => {
    await expect(transfer(node, hostKey, file, "sleep 3", 500)).rejects.toThrow(
      "it stopped answering",
    );
  });

  test("names a local path that it cannot use, without dialling", async () => {
    await expect(transfer(node, hostKey, join(folder, "no/file"), copy)).rejects.toThrow(
      /no\/file cannot be \w+ \(ENOENT/,
    );
    expect(server.takeActivity().dials).toBe(0);
  });
});

test.each([
  ["an upload", (idle) => upload(node, hostKey, source, "cat >/dev/null", idle)],
  ["a download", (idle) => download(node, hostKey, target, `cat ${source}`, idle)],
])("%s puts its deadline off while it moves", async (_, transfer) => {
  const [idle, start] = [123_456, setTimeout];
  let refresh;
  const timers = vi.spyOn(globalThis, "setTimeout").mockImplementation((run, delay, ...rest) => {
    const timer = start(run, delay, ...rest);
    if (delay === idle) refresh = vi.spyOn(timer, "refresh");
    return timer;
  });
  await transfer(idle).finally(() => timers.mockRestore());
  expect(refresh.mock.calls.length).toBeGreaterThan(10);
});

test("an upload fails if the command ends early, even well", async () => {
  await expect(upload(node, hostKey, source, "true")).rejects.toThrow("stopped reading");
});

test("an upload fails if the connection is cut", async () => {
  await expect(upload(node, hostKey, source, HANG_UP)).rejects.toThrow("closed the connection");
});

test("an upload fails if the file cannot be read to its end", async () => {
  await expect(upload(node, hostKey, folder, "cat")).rejects.toThrow("cannot be read (EISDIR");
});

test("a download is private, and replaces no file", async () => {
  await download(node, hostKey, target, "echo first");
  expect(statSync(target).mode & 0o777).toBe(0o600);
  await expect(download(node, hostKey, target, "echo second")).rejects.toThrow("EEXIST");
  expect(readFileSync(target, "utf8")).toBe("first\n");
});

test("a download leaves out what the login shell prints", async () => {
  writeFileSync(join(folder, "sh"), '#!/bin/sh\nprintf Welcome\nexec /bin/sh "$@"', {
    mode: 0o755,
  });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  await download(node, hostKey, target, "echo data");
  expect(readFileSync(target, "utf8")).toBe("data\n");
});
