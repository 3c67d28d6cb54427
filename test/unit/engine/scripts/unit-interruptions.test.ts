import { describe, vi } from "vitest";
import { digestOf } from "../../../../components/engine/unit/credentials.ts";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 45_000 });
const isRestarting = (host: FakeHost) => () => host.lines("calls").includes("restart");

describe.concurrent("a Unit's change", () => {
  test("is finished although its SSH session is killed", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("hold");
    const session = unit.start(unit.bundle("two"));
    await until(isRestarting(host));
    session.kill();
    expect((await session.outcome).status).toBeNull();

    host.remove("hold");
    await host.call("host/driver.sh", 'lock "$KEELSON/units/app/lock"');
    expect(host.read("process")).toBe("two\n");
    expect(host.lines("keelson/units/app/good/digest")).toEqual([digestOf(unit.bundle("two"))]);
    expect(host.has("keelson/units/app/swapping")).toBe(false);
  });

  test("waits for one that is under way", async ({ host, unit, expect }) => {
    host.write("hold");
    const first = unit.apply("one");
    await until(isRestarting(host));
    host.fake("flock", 'touch "$ROOT/is-waiting"; PATH=${PATH#*:} exec flock "$@"');
    const second = unit.apply("two");
    await until(() => host.has("is-waiting"));
    expect(host.read("etc/app.conf")).toBe("one\n");

    host.remove("hold");
    expect([(await first).status, (await second).status]).toEqual([0, 0]);
    expect(host.read("process")).toBe("two\n");
    const digests = ["one", "two"].map((config) => digestOf(unit.bundle(config)));
    expect(host.lines("keelson/units/app/history")).toEqual(digests);
  });

  test("is undone after a power cut in the middle of its swap", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("etc/added");
    host.write("keelson/units/app/swapping", `${host.path("etc/added")} 600 none\n`);
    expect((await unit.apply("one")).status).toBe(0);
    expect(host.has("etc/added")).toBe(false);
    expect(host.lines("calls")).toEqual(["gate", "restart"]);
  });
});
