import { statSync } from "node:fs";
import { describe } from "vitest";
import { digestOf } from "../../../../components/engine/unit/credentials.ts";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

const quiet = { status: 0, output: "" };

describe.concurrent("a Unit", () => {
  test("installs its files, starts, and records the digest", async ({ host, unit, expect }) => {
    const content = "  $HOME \\n `id`\n\nlast\n";
    const bundle = unit.bundle("one", { path: "etc/deep/public", content, mode: "644" });
    expect(await unit.start(bundle).outcome).toEqual(quiet);

    expect(host.read("process")).toBe("one\n");
    expect(host.read("etc/deep/public")).toBe(content);
    const modes = ["etc/app.conf", "etc/deep/public", "etc/deep"].map((name) => host.mode(name));
    expect(modes).toEqual(["600", "644", "755"]);
    expect(host.lines("calls")).toEqual(["restart"]);
    expect(host.lines("keelson/units/app/good/digest")).toEqual([digestOf(bundle)]);
  });

  test("does nothing when nothing changed", async ({ host, unit, expect }) => {
    await unit.establish("one");
    const { ino } = statSync(host.path("etc/app.conf"));
    expect(await unit.apply("one")).toEqual(quiet);
    expect(host.lines("calls")).toEqual([]);
    expect(statSync(host.path("etc/app.conf")).ino).toBe(ino);
  });

  test.for([
    { effect: "none", calls: [] },
    { effect: "reload", calls: ["reload"] },
    { effect: "restart", calls: ["gate", "restart"] },
  ] as const)("follows the effect $effect", async ({ effect, calls }, { host, unit, expect }) => {
    await unit.establish("one", { path: "etc/extra", content: "old", effect });
    expect(await unit.apply("one", { path: "etc/extra", content: "new", effect })).toEqual(quiet);
    expect(host.read("etc/extra")).toBe("new\n");
    expect(host.lines("calls")).toEqual(calls);
  });

  test.for([
    ["has it", { "good/index": true }, true],
    ["is taking it", { "next/index": true, swapping: true }, true],
    ["is dropping it too", { "good/index": true, "next/index": false, swapping: true }, false],
  ])("that drops a file while another %s", async ([, lists, stays], { host, unit, expect }) => {
    await unit.establish("one", { path: "etc/ca.crt", content: "shared" });
    for (const [list, hasIt] of Object.entries(lists)) {
      const path = host.path(hasIt ? "etc/ca.crt" : "etc/other.conf");
      host.write(`keelson/units/other/${list}`, `${path} 600 restart\n`);
    }
    await unit.establish("one");
    expect(host.has("etc/ca.crt")).toBe(stays);
  });

  test("removes a file that it no longer has", async ({ host, unit, expect }) => {
    await unit.establish("one", { path: "etc/extra", content: "old", effect: "reload" });
    expect(await unit.apply("one")).toEqual(quiet);
    expect(host.has("etc/extra")).toBe(false);
    expect(host.lines("calls")).toEqual(["reload"]);
  });

  test("undoes an edit made on the host", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("etc/app.conf", "two\n");
    expect(await unit.apply("one")).toEqual(quiet);
    expect(host.read("etc/app.conf")).toBe("one\n");
    expect(host.lines("calls")).toEqual(["gate", "restart"]);
  });

  test("asks the gate about a process that only looks down", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("process", "stopped\n");
    host.write("gate-refuses");
    expect((await unit.apply("two")).output).toContain("the cluster cannot spare it now");
    expect(host.lines("calls")).toEqual(["gate"]);
  });
});
