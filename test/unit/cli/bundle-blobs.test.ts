import { hash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { Blobs } from "../../../cli/bundle/blobs.ts";

/** Holds back the open of a stream, as a busy machine may. Returns the opens that were begun. */
function delayOpens() {
  const open = promisify(fs.open);
  const opens = [];
  const spy = vi.spyOn(fs, "open").mockImplementation((path, flags, mode, done) => {
    const opened = sleep(200).then(() => open(path, flags, mode));
    opens.push(opened.then((descriptor) => done(null, descriptor), done));
  });
  onTestFinished(() => spy.mockRestore());
  return opens;
}

test("leaves no file when the content fails before the disk has answered", async () => {
  const folder = fs.mkdtempSync(join(tmpdir(), "keelson-blobs-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  function* cutOff() {
    yield Buffer.from("a part");
    throw new Error("cut off");
  }
  const opens = delayOpens();
  const adding = new Blobs(folder).add(hash("sha256", "whole"), cutOff(), "The file");
  await expect(adding).rejects.toThrow("cut off");
  await Promise.all(opens);
  expect(fs.readdirSync(folder)).toEqual([]);
});
