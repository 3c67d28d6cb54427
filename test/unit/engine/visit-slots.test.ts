import { afterEach, expect, test, vi } from "vitest";
import { logIn } from "../../../components/engine/ssh/handshake.ts";
import { runOverSsh } from "../../../components/engine/ssh/ssh.ts";
import { runPinned } from "../../../components/engine/ssh/transfer.ts";

vi.mock("../../../components/engine/ssh/handshake.ts", () => ({ logIn: vi.fn() }));
afterEach(() => void vi.resetAllMocks());

const [east, west] = ["east", "west"].map((host) => ({ host, port: 22 }));
const closed = { kind: "unreachable", detail: "it closed the connection" };
const outage = { kind: "unreachable", detail: "no answer in 5 seconds", failedAtBastion: true };

const visit = (count, bastion?) =>
  Promise.all(Array.from({ length: count }, () => runOverSsh({ bastion }, "true", "")));

/** Counts the most connections at once, in all and by bastion. Each ends in `failure`. */
function countConnections(failure = closed) {
  const [open, most] = [{}, {}];
  vi.mocked(logIn).mockImplementation(async ({ bastion }) => {
    const keys = ["all", bastion?.host ?? "direct"];
    for (const key of keys) {
      open[key] = (open[key] ?? 0) + 1;
      most[key] = Math.max(most[key] ?? 0, open[key]);
    }
    await new Promise(setImmediate);
    for (const key of keys) open[key]--;
    return { ...failure };
  });
  return most;
}

test("visits and transfers share 64 connections", async () => {
  const most = countConnections();
  const transfers = Array.from({ length: 100 }, () => runPinned({ ssh: {} }, "key", "true", ""));
  await Promise.all([visit(100), Promise.allSettled(transfers)]);
  expect(most.all).toBe(64);
  expect(logIn).toHaveBeenCalledTimes(200);
});

test("a bastion carries 32, and its queue leaves the other slots to other hosts", async () => {
  const most = countConnections();
  await Promise.all([visit(200, east), visit(32)]);
  expect(most).toEqual({ all: 64, east: 32, direct: 32 });
  expect(logIn).toHaveBeenCalledTimes(232);
});

test("visits through bastions count in all", async () => {
  const most = countConnections();
  await Promise.all([visit(100, east), visit(100, west), visit(100)]);
  expect(most.all).toBe(64);
});

test("a silent bastion is waited for once, and tried again by later visits", async () => {
  countConnections(outage);
  expect(await visit(250, east)).toEqual(Array(250).fill(outage));
  expect(logIn).toHaveBeenCalledTimes(32);

  countConnections();
  expect(await visit(1, east)).toEqual([closed]);
});

test("a visit that throws frees its slot", async () => {
  vi.mocked(logIn).mockRejectedValue(new Error("broken"));
  await Promise.allSettled(Array.from({ length: 70 }, () => visit(1, east)));
  countConnections();
  expect(await visit(1, east)).toEqual([closed]);
});
