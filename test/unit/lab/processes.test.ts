import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { resultOf } from "../../../lab/machine/command.ts";
import {
  isRunning,
  killDaemon,
  requireRunning,
  startDaemon,
  startTimeIn,
} from "../../../lab/machine/daemon.ts";
import { readIfPresent } from "../../../lab/machine/files.ts";
import { finishAll, waitFor } from "../../../lab/wait.ts";

test("the start time is found whatever the program is called, and a zombie has none", () => {
  const stat = (state) => `7 (a) Z (b) ${state} 1 7 7 0 -1 4194304 0 0 0 0 0 0 0 0 20 0 1 0 4242 9`;
  expect(startTimeIn(stat("S"))).toBe("4242");
  expect(startTimeIn(stat("Z"))).toBeUndefined();
  expect(startTimeIn("")).toBeUndefined();
});

test("a result carries the output and the exit code, as a shell would give it", async () => {
  const run = (script, input) => resultOf(spawn("sh", ["-c", script]), input);
  expect(await run("cat; echo no >&2; exit 3", "é")).toEqual({
    code: 3,
    stdout: "é",
    stderr: "no\n",
  });
  expect((await run("kill -9 $$", "unread".repeat(100_000))).code).toBe(137);
});

test("a wait that runs out names its last obstacle", async () => {
  await expect(waitFor("SSH", 0, () => "refused")).rejects.toThrow("Waited 0 s for SSH: refused");
});

test("finishAll reports late failures along with early ones", async () => {
  const late = new Promise((_, reject) => setImmediate(() => reject(new Error("late"))));
  await expect(finishAll([Promise.reject(new Error("early")), late])).rejects.toThrow(
    "early\nlate",
  );
});

describe.runIf(process.platform === "linux")("a daemon", () => {
  let folder;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "keelson-daemon-"));
  });
  afterEach(async () => {
    await killDaemon(folder);
    rmSync(folder, { recursive: true });
  });

  test("runs until it is killed", async () => {
    await startDaemon(folder, ["sleep", "60"]);
    const { pid } = JSON.parse(readFileSync(join(folder, "process.json"), "utf8"));
    expect(isRunning(folder)).toBe(true);
    await killDaemon(folder);
    await expect.poll(() => existsSync(`/proc/${pid}`), { timeout: 30_000 }).toBe(false);
  });

  test("takes the commands that it started with it", async () => {
    await startDaemon(folder, ["sh", "-c", "sleep 60 & echo $!; wait"]);
    const child = () => readFileSync(join(folder, "log"), "utf8").trim();
    await expect.poll(child, { timeout: 30_000 }).not.toBe("");
    await killDaemon(folder);
    expect(startTimeIn(readIfPresent(`/proc/${child()}/stat`) ?? "")).toBeUndefined();
  });

  test("is not mistaken for another process that has its pid", async () => {
    await startDaemon(folder, ["sleep", "60"]);
    const file = join(folder, "process.json");
    const record = readFileSync(file, "utf8");
    writeFileSync(file, JSON.stringify({ ...JSON.parse(record), birth: "an earlier boot/1" }));
    expect(isRunning(folder)).toBe(false);
    await killDaemon(folder);
    writeFileSync(file, record);
    expect(isRunning(folder)).toBe(true);
  });

  test("that exits is reported with the end of its log", async () => {
    await startDaemon(folder, ["sh", "-c", "echo port in use >&2"]);
    await expect.poll(() => isRunning(folder), { timeout: 30_000 }).toBe(false);
    expect(() => requireRunning(folder, "mirror")).toThrow(/^mirror stopped.*\n {2}port in use$/);
  });
});
