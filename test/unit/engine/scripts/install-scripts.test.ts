import { readdirSync } from "node:fs";
import { describe } from "vitest";
import { digestOf } from "../../../../components/engine/unit/credentials.ts";
import { renderFileSet } from "../../../../components/engine/unit/file-set.ts";
import { installerOf, receiveScript } from "../../../../components/engine/unit/installer.ts";
import { hookScripts } from "../../../../components/engine/unit/scripts.ts";
import { features } from "../../../../stacks/features.ts";
import { claim, type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";
import { scriptFolders, scriptText } from "../../../fixtures/scripts.ts";

const hooks = hookScripts(features, "install");

const filesOf = (host: FakeHost, folder: string, files: Record<string, string>) =>
  Object.entries(files).map(([name, content]) => ({
    path: host.path(`${folder}/${name}`),
    content,
  }));

const settingsOf = (host: FakeHost, images = "etcd:1") =>
  renderFileSet(filesOf(host, "keelson", { images }));

async function install(host: FakeHost, scripts, { claimant = claim, settings = "" } = {}) {
  const { text, digest, files } = installerOf(filesOf(host, "keelson/bin", scripts), hooks);
  await host.start(["-s", digest], receiveScript() + text).outcome;
  const words = [host.path(`keelson/installers/${digest}`), claimant];
  return { ...(await host.start(words, settings || settingsOf(host)).outcome), digest, files };
}

const trial = { "host/try-release.sh": "" };

describe.concurrent("the installer", () => {
  test("installs the scripts unrun, and claims the host", async ({ host, expect }) => {
    const outcome = await install(host, { "host/a.sh": "echo ran" });
    expect(outcome).toMatchObject({ status: 0, output: "" });
    expect(host.read("keelson/bin/host/a.sh")).toBe("echo ran\n");
    expect(host.lines("keelson/claim")).toEqual([claim]);
    expect(host.mode("keelson")).toBe("700");
    const whole = renderFileSet([
      ...outcome.files,
      ...filesOf(host, "keelson", { images: "etcd:1" }),
    ]);
    expect(host.lines("keelson/units/scripts/good/digest")).toEqual([digestOf(whole)]);
  });

  test.for([
    { state: "ActiveState=inactive UnitFileState=disabled NeedDaemonReload=no", starts: true },
    { state: "ActiveState=active UnitFileState=enabled NeedDaemonReload=yes", starts: true },
    { state: "ActiveState=active UnitFileState=enabled NeedDaemonReload=no", starts: false },
  ])("starts a service with $state: $starts", async ({ state, starts }, { host, expect }) => {
    host.spy("systemctl", `[ "$1" != show ] || echo ${state}`);
    const settings = renderFileSet(filesOf(host, "keelson", { images: "", "a.service": "" }));
    expect(await install(host, { "a.sh": "" }, { settings })).toMatchObject({ status: 0 });
    expect(host.lines("calls").includes("systemctl restart a.service")).toBe(starts);
  });

  test("replaces the scripts and the installer of an earlier release", async ({ host, expect }) => {
    const earlier = await install(host, { "a.sh": "old", "b.sh": "old" });
    const { status, digest } = await install(host, { ...trial, "a.sh": "new" });
    expect(status).toBe(0);
    expect(host.read("keelson/bin/a.sh")).toBe("new\n");
    expect(host.has("keelson/bin/b.sh")).toBe(false);
    expect(host.lines("keelson/release")).toEqual([digest]);
    const isKept = (each) => host.has(`keelson/installers/${each}`);
    expect([earlier.digest, digest].map(isKept)).toEqual([false, true]);
  });

  test.for(["cluster-2/node-1", "cluster-1/node-2"])(
    "refuses a claimed host to %s",
    async (claimant, { host, expect }) => {
      host.write("keelson/claim", `${claim}\n`);
      const { status, output } = await install(host, { "a.sh": "" }, { claimant });
      expect(status).toBe(1);
      expect(output).toContain("nothing was changed");
      expect(host.has("keelson/bin")).toBe(false);
      expect(host.lines("keelson/claim")).toEqual([claim]);
    },
  );

  test("neither installs nor claims when the input is cut off", async ({ host, expect }) => {
    const settings = settingsOf(host).slice(0, -5);
    const { status, output } = await install(host, { "a.sh": "" }, { settings });
    expect(status).toBe(1);
    expect(output).toContain("The files arrived incomplete");
    expect([host.has("keelson/bin"), host.has("keelson/claim")]).toEqual([false, false]);
  });

  test("is not kept when it is cut off itself", async ({ host, expect }) => {
    const { text, digest } = installerOf(filesOf(host, "keelson/bin", { "a.sh": "whole" }), hooks);
    const outcome = await host.start(["-s", digest], receiveScript() + text.slice(0, -2)).outcome;
    expect(outcome).toEqual({ status: 1, output: expect.stringContaining("arrived incomplete") });
    expect(host.has(`keelson/installers/${digest}`)).toBe(false);
  });

  test("starts to pull only when the images have changed", async ({ host, expect }) => {
    host.fake("systemctl", "");
    host.spy("systemd-run");
    await install(host, { "a.sh": "old" });
    await install(host, { ...trial, "a.sh": "new" });
    expect(host.lines("calls")).toEqual([]);
    await install(host, { ...trial, "a.sh": "new" }, { settings: settingsOf(host, "etcd:2") });
    expect(host.lines("calls")).toEqual([expect.stringContaining("host/pull-ahead.sh")]);
  });
});

describe.concurrent("a new release", () => {
  const engine = Object.fromEntries(
    readdirSync(scriptFolders.get("host"))
      .filter((name) => name.endsWith(".sh"))
      .map((name) => [`host/${name}`, scriptText(`host/${name}`)]),
  );
  const driver = `healthy() { :; }
run_own_scripts() { bash "$KEELSON/bin/app/timer.sh"; }
has_route() { [[ ! -e $ROOT/route-gone ]] || fail "The route is gone."; }
release_checks() { echo has_route; }`;
  const earlier = { ...engine, "app/driver.sh": driver, "app/timer.sh": "true" };

  async function establish(host, scripts = earlier) {
    host.fake("systemctl", "");
    host.write("keelson/node.env", "NODE_NAME=node-1\n");
    host.settle("app", { DRIVER: "app/driver.sh" });
    host.hurry();
    return install(host, scripts);
  }

  test.for([
    { fault: "a syntax error", edit: { "app/new.sh": "if" }, says: "syntax error" },
    { fault: "a timer that fails", edit: { "app/timer.sh": "false" }, says: "script of app fails" },
    {
      fault: "a timer that does harm",
      edit: { "app/timer.sh": 'touch "$ROOT/route-gone"' },
      says: "The route is gone.",
    },
    {
      fault: "a health check that crashes",
      edit: { "app/driver.sh": "healthy() { no-such-program; }" },
      says: "app no longer passes its health check",
    },
  ])("with $fault goes back", async ({ edit, says }, { host, expect }) => {
    const { digest } = await establish(host);
    const { status, output } = await install(host, { ...earlier, ...edit });
    expect([status, output]).toEqual([1, expect.stringContaining(says)]);
    expect(output).toContain("do not work on node-1. The earlier ones are back");
    expect(readdirSync(host.path("keelson/bin/app")).sort()).toEqual(["driver.sh", "timer.sh"]);
    expect(host.read("keelson/bin/app/timer.sh")).toBe("true\n");
    expect(host.read("keelson/bin/app/driver.sh")).toBe(`${driver}\n`);
    expect(host.lines("keelson/release")).toEqual([digest]);
    expect(host.has("keelson/units/scripts/swapping")).toBe(false);
  });

  test("is not blamed for a Unit that was down before", async ({ host, expect }) => {
    const down = { ...earlier, "app/driver.sh": "healthy() { false; }" };
    await establish(host, down);
    expect(await install(host, { ...down, "app/timer.sh": ":" })).toMatchObject({ status: 0 });
  });
});
