import { expect } from "vitest";
import { test } from "./fake-host.ts";

test("the roster reports each kubelet's version without a vendor's suffix", async ({ host }) => {
  host.copyScripts("node");
  host.write("keelson/rollout.env");
  host.settle("roster", { DRIVER: "node/roster.sh" });
  host.write(`keelson/units/roster/good/files${host.keelson}/roster.json`, "{}");
  const versions = { a: "v1.34.3", b: "v1.33.4+vendor.1", c: "v1.35.0-rc.1", d: "" };
  const items = Object.entries(versions).map(([name, kubeletVersion]) => ({
    metadata: { name },
    status: { nodeInfo: { kubeletVersion } },
  }));
  host.fake("kubectl", `echo '${JSON.stringify({ items })}'`);
  const { status, output } = await host.drive("roster", "report");
  expect([status, ...output.split("\n").slice(0, -1)]).toEqual([
    0,
    "fact\tkubelet\ta\t1.34.3",
    "fact\tkubelet\tb\t1.33.4",
    "fact\tkubelet\tc\t1.35.0-rc.1",
    "fact\tkubelet\td\t",
  ]);
});
