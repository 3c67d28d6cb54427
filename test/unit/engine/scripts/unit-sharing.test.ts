import { describe, vi } from "vitest";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 45_000 });
const restarts = (host: FakeHost) => host.lines("calls").filter((call) => call === "restart");

/** The ways in which another script could take the host's lock now. */
async function waysIn(host: FakeHost): Promise<string> {
  const attempt = 'flock "--$way" --nonblock "$KEELSON/lock" echo "$way" || true';
  const { output } = await host.call(
    "host/driver.sh",
    `for way in shared exclusive; do ${attempt}; done`,
  );
  return output.trim();
}

describe.concurrent("a healthy Unit that restarts", () => {
  test.for([
    { flag: "alone", ways: "" },
    { flag: "shares", ways: "shared" },
  ])("$flag, and lets in '$ways'", async ({ flag, ways }, { host, unit, expect }) => {
    await unit.establish("one");
    host.write(flag);
    host.write("hold");
    const change = unit.apply("two");
    await until(() => restarts(host).length === 1);
    expect(await waysIn(host)).toBe(ways);
    host.remove("hold");
    expect((await change).status).toBe(0);
  });

  test("goes back alone, even if it shares the host", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("shares");
    host.write("hold-good");
    const change = unit.apply("bad");
    await until(() => restarts(host).length === 2);
    expect(await waysIn(host)).toBe("");
    host.remove("hold-good");
    expect((await change).output).toContain("Its last good files are back, and it is running");
  });

  test("swaps its files alone, even if it shares the host", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("shares");
    const isFree = 'flock --nonblock "$KEELSON/swap.lock" true';
    host.fake("cp", `${isFree} || echo "$3" >>"$ROOT/locked"; PATH=\${PATH#*:} exec cp "$@"`);
    expect((await unit.apply("two")).status).toBe(0);
    expect(host.lines("locked")).toEqual([host.path("etc/.app.conf.keelson")]);
  });
});
