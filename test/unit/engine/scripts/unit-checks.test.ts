import { readdirSync, symlinkSync } from "node:fs";
import { describe } from "vitest";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

const wentBack = "Its last good files are back, and it is running with them.";

describe.concurrent("a change that leaves the process healthy", () => {
  test("goes back if something that worked no longer does", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.hurry();
    host.write("log", "a line\n");
    const { status, output } = await unit.apply("no-write");
    expect(status).toBe(1);
    expect(output.split("\n")).toEqual([
      "It does not write.",
      "app on node-1 runs, but that worked before the change. Its last log lines:",
      "a line",
      wentBack,
      "",
    ]);
    expect(host.read("process")).toBe("one\n");
    expect(host.lines("checks")).toHaveLength(3);
  });

  test("is not blamed for what failed before", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.hurry();
    host.write("no-read");
    expect((await unit.apply("two")).status).toBe(0);
    expect((await unit.apply("no-write")).output).toContain("It does not write.");
  });

  test("leaves no copy of the earlier files behind", async ({ host, unit, expect }) => {
    await unit.establish("one", { path: "etc/dropped", content: "secret" });
    await unit.apply("bad");
    expect(readdirSync(host.path("etc")).sort()).toEqual(["app.conf", "dropped"]);
    await unit.apply("two");
    expect(readdirSync(host.path("etc"))).toEqual(["app.conf"]);
  });
});

describe.concurrent("a process that gives no answer", () => {
  test("is drained and gated like a healthy one, and restarted", async ({ host, unit, expect }) => {
    host.write("vacates");
    await unit.establish("one");
    host.hurry();
    host.write("process", "frozen");
    expect((await unit.apply("one")).status).toBe(0);
    expect(host.lines("calls").slice(0, 3)).toEqual(["drain_if_needed", "gate", "restart"]);
  });

  test("is unknown to the survey", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.hurry();
    host.write("process", "frozen");
    const { output } = await host.run("host/unit-health.sh", ["app"]);
    expect(output).toBe("fact\tunknown\tapp\tgave no answer to its health check\n");
  });
});

describe.concurrent("going back", () => {
  test("copies no file and needs no log", async ({ host, unit, expect }) => {
    await unit.establish("one", { path: "etc/dropped", content: "kept" });
    for (const command of ["cp", "ln", "mkdir", "fallocate"]) {
      host.write(`fills/${command}`, "#!/bin/sh\necho No space left >&2; exit 1\n", 0o755);
    }
    host.remove("keelson/units/app/log");
    symlinkSync("/dev/full", host.path("keelson/units/app/log"));
    const { status, output } = await unit.apply("bad");
    expect([status, output]).toEqual([1, expect.stringContaining(wentBack)]);
    expect([host.read("process"), host.read("etc/dropped")]).toEqual(["one\n", "kept\n"]);
  });

  test("restores the last good file, not an edit by hand", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("etc/app.conf", "edited\n");
    expect((await unit.apply("bad")).output).toContain(wentBack);
    expect(host.read("etc/app.conf")).toBe("one\n");
  });

  test("sees no setting of the failed change", async ({ host, unit, expect }) => {
    await unit.establish("one");
    const bundle = unit.bundle("bad").replace("DRIVER=", "OPTIONAL=new\nDRIVER=");
    expect((await unit.start(bundle).outcome).output).toContain(wentBack);
    expect(host.lines("optional")).toEqual(["unset", "new", "unset"]);
  });
});

describe.concurrent("a change that lacks room", () => {
  test.for([
    { lacks: "space", folder: "keelson", answer: "9 4096 1000 1000", says: "has 36 KiB free" },
    { lacks: "inodes", folder: "keelson", answer: "99999 4096 1000 3", says: "3 free inodes" },
    { lacks: "space beside a file", folder: "etc", answer: "9 4096 0 0", says: "has 36 KiB free" },
  ])("is refused for want of $lacks", async ({ folder, answer, says }, { host, unit, expect }) => {
    await unit.establish("one");
    const path = host.path(folder);
    const full = `case "$* " in --file-system*"${path} "*) echo ${answer} ${path}; exit;; esac`;
    host.fake("stat", `${full}\nexec /usr/bin/stat "$@"`);
    const { status, output } = await unit.apply("two");
    expect([status, output]).toEqual([1, expect.stringContaining(says)]);
    expect(output).toContain(`${path} on node-1`);
    expect([host.read("etc/app.conf"), host.lines("calls")]).toEqual(["one\n", []]);
  });
});
