import { afterAll, beforeAll, expect, test } from "vitest";
import { readStackFile } from "../../cli/stack-file/read.ts";
import { runInLab, startLab, stopLab } from "../../lab/index.ts";
import { devStackFile } from "../../lab/paths.ts";

let lab;
beforeAll(async () => {
  lab = await startLab(readStackFile(devStackFile));
});
afterAll(stopLab);

test("the installed plugins keep the contracts that Keelson relies on", async () => {
  const { code, stdout, stderr } = await runInLab(lab, ["vitest", "run", "--project", "contract"]);
  expect(code, stdout + stderr).toBe(0);
});
