import { test } from "../../../fixtures/hosts/fake-host.ts";

const program = "$ROOT/usr/local/bin/app 755 restart";
const unitFile = "$ROOT/etc/systemd/system/app.service 644 restart";

test.concurrent.for([
  { name: "a new program", changes: program, reloads: false },
  { name: "a new unit file", changes: `${program}\n${unitFile}`, reloads: true },
  { name: "an unfinished change", changes: "- - restart", reloads: true },
  { name: "a service that was down", changes: program, wasUp: false, reloads: true },
  { name: "a service that is disabled", changes: program, isEnabled: false, reloads: true },
])("systemd reads its files anew for $name: $reloads", async (row, { host, expect }) => {
  const { changes, wasUp = true, isEnabled = true, reloads } = row;
  host.copyScripts();
  host.settle("app", { DRIVER: "host/service.sh", SERVICE: "app" });
  host.spy("systemctl", `[ "$2" != is-enabled ] || ${isEnabled}`);
  const outcome = await host.drive("app", `was_up=${wasUp} CHANGES="${changes}"; restart`);
  expect(outcome).toEqual({ status: 0, output: "" });
  expect(host.lines("calls").includes("systemctl daemon-reload")).toBe(reloads);
  expect(host.lines("calls").at(-1)).toBe("systemctl restart app");
});
