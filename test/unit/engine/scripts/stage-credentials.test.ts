import { describe } from "vitest";
import { renderFileSet } from "../../../../components/engine/unit/file-set.ts";
import { claim, type FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

function stage(host: FakeHost, fingerprint: string, { validFrom = 0, claimant = claim } = {}) {
  const path = host.path(`keelson/credentials/${fingerprint}${host.path("etc/app.key")}`);
  const bundle = renderFileSet([{ path, content: `key ${fingerprint}` }]);
  return host.run("host/stage-credentials.sh", [claimant, String(validFrom)], bundle);
}

describe.concurrent("stage-credentials.sh", () => {
  test.for([1, 3])("waits out a clock %i s behind", async (lag, { host, expect }) => {
    host.linkScripts();
    host.write("clock", String(1000 - lag - 1));
    // Each reading is one second later than the last.
    host.fake("date", 'now=$(($(cat "$ROOT/clock") + 1)); echo $now | tee "$ROOT/clock"');
    expect(await stage(host, "aaa", { validFrom: 1000 })).toEqual({ status: 0, output: "" });
    expect(host.read("clock")).toBe("1000\n");
    expect(host.has("keelson/credentials/aaa")).toBe(true);
  });

  test("refuses another cluster's host", async ({ host, expect }) => {
    host.linkScripts();
    expect((await stage(host, "aaa", { claimant: "cluster-2/node-1" })).status).toBe(1);
    expect(host.has("keelson/credentials")).toBe(false);
  });

  test("leaves it to the Unit to activate a key, or go back", async ({ host, unit, expect }) => {
    const apply = (config: string, fingerprint: string) =>
      unit.start(unit.bundle(config), [claim, "app", fingerprint]).outcome;
    await stage(host, "aaa");
    await apply("one", "aaa");
    await stage(host, "bbb");
    expect(host.has("keelson/credentials/aaa")).toBe(false);
    expect(host.read("etc/app.key")).toBe("key aaa\n");

    expect((await apply("bad", "bbb")).status).toBe(1);
    expect(host.read("etc/app.key")).toBe("key aaa\n");

    host.remove("calls");
    expect((await apply("one", "bbb")).status).toBe(0);
    expect(host.read("etc/app.key")).toBe("key bbb\n");
    expect(host.mode("etc/app.key")).toBe("600");
    expect(host.lines("calls")).toEqual(["gate", "restart"]);
  });
});
