import { describe, expect, test } from "vitest";
import { renderMetrics } from "../../../components/cluster-services/metrics/render.ts";
import { renderMember } from "../../../components/node-services/etcd/render.ts";
import { fileOf, flagsOf, podOf } from "../../fixtures/bundles.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";

function member(changes = {}) {
  const spec = specOf(changes);
  return renderMember(spec, nodeOf(spec, "cp-1"));
}
const scheduled = (defragmentation) => member({ etcd: { defragmentation } });

describe("defragmentation", () => {
  test("the schedule becomes a calendar in UTC", () => {
    const unit = scheduled({ days: ["Sun", "Wed"], at: "23:15" });
    expect(fileOf(unit, "defrag.timer")).toContain("OnCalendar=Wed,Sun 23:15 UTC\n");
  });

  test.each([{ at: "05:00" }, { minimumGain: "1Gi" }, { enabled: false }])(
    "%o restarts no member",
    (change) => {
      const restarting = ({ files }) => files.filter(({ effect }) => effect !== "reload");
      expect(scheduled(change)).not.toEqual(member());
      expect(restarting(scheduled(change))).toEqual(restarting(member()));
    },
  );
});

test("the quota reaches etcd in bytes, however it is spelled", () => {
  for (const quota of ["1.5Gi", "1536Mi"]) {
    expect(flagsOf(member({ etcd: { quota } }))["quota-backend-bytes"]).toBe("1610612736");
  }
});

test.each([
  [{}, 2 ** 31],
  [{ quota: "4Gi" }, 2 ** 32],
  [{ extraArgs: { "quota-backend-bytes": 2 ** 34 } }, 2 ** 34],
  [{ extraArgs: { "quota-backend-bytes": 0 } }, 2 ** 31],
])("with %j, the scripts know the quota as %d", (etcd, bytes) => {
  expect(member({ etcd }).settings.QUOTA_BYTES).toBe(String(bytes));
});

test("a member that requires its disk mounts a file that must already be there", () => {
  expect(podOf(member({ etcd: { requireOwnDisk: true } })).volumes).toContainEqual({
    name: "keelson-own-disk",
    hostPath: { path: "/var/lib/etcd/.own-disk", type: "File" },
  });
});

describe("metrics", () => {
  const metrics = { enabled: true, scrapers: ["monitoring/prometheus"] };

  test("etcd's Service finds its pod, at the port on which it listens", () => {
    expect(flagsOf(member({ metrics }))["listen-metrics-urls"]).toBe(
      "http://127.0.0.1:2381,http://192.0.2.11:2381",
    );
    expect(renderMetrics(specOf({ metrics })).services.etcd.spec).toMatchObject({
      clusterIP: "None",
      selector: { component: "etcd" },
      ports: [{ port: 2381 }],
    });
  });

  test("scrapers get both roles", () => {
    const { scraperBinding, discoveryBinding } = renderMetrics(specOf({ metrics }));
    const subjects = [{ kind: "ServiceAccount", namespace: "monitoring", name: "prometheus" }];
    expect([scraperBinding, discoveryBinding]).toMatchObject([{ subjects }, { subjects }]);
  });
});

test.each([
  [{ etcd: { quota: 4 } }, 'etcd.quota: "4" is not a size'],
  [{ etcd: { quota: "4GB" } }, '"4GB" is not a size'],
  [{ etcd: { quota: "9Gi" } }, "Use 128Mi to 8Gi."],
  [{ etcd: { quota: "4Gi", extraArgs: { "--quota-backend-bytes": 0 } } }, "Keep one of them."],
  [{ etcd: { extraArgs: { "quota-backend-bytes": "x[$(reboot)]" } } }, "Give it a whole number"],
  [{ etcd: { defragmentation: { at: 180 } } }, "is not a time of day. Write it in quotes"],
  [{ etcd: { defragmentation: { at: "03:00\nUnit=x" } } }, "is not a time of day"],
  [{ etcd: { defragmentation: { days: [] } } }, "Name a day, or set enabled to false."],
  [{ etcd: { defragmentation: { days: ["Sunday"] } } }, "etcd.defragmentation.days"],
  [{ metrics: { scrapers: ["prometheus"] } }, "Write it as NAMESPACE/NAME"],
])("%j is refused", (changes, message) => {
  expect(() => specOf(changes)).toThrow(message);
});
