import { expect, test } from "vitest";
import { installerFor, scriptFoldersOf } from "../../../components/engine/unit/installer.ts";
import { features } from "../../../stacks/features.ts";
import { scriptsOfFeatures } from "../../fixtures/scripts.ts";

const everywhere = ["hibernation", "host", "maintenance", "network", "node", "renewal", "restore"];
const controlPlane = [
  "backup",
  "control-plane",
  "dns",
  "etcd",
  "floating-address",
  "kube-proxy",
  "metrics-server",
  "restart",
  "revocation",
  "rotation",
  "vpa",
  "workload",
];

// Users' states hold `delete` commands that do nothing if their script is missing, and hosts' last good
// settings and systemd files name scripts too. So a folder may move in the repository, but never on hosts.
test.each([
  ["worker", everywhere],
  ["control-plane", [...everywhere, ...controlPlane]],
])("a %s host keeps its folders of scripts", (role, names) => {
  expect([...new Map(scriptFoldersOf(features, role)).keys()].sort()).toEqual(names.toSorted());
});

test("every folder of scripts belongs to a feature, under the name that fake hosts give it", () => {
  for (const role of ["control-plane", "worker"] as const) {
    expect(scriptFoldersOf(features, role).sort()).toEqual(
      scriptFoldersOf(scriptsOfFeatures, role).sort(),
    );
    expect(installerFor(features, { role }).digest).toBe(
      installerFor(scriptsOfFeatures, { role }).digest,
    );
  }
});

test("no two scripts have one path on hosts", () => {
  const paths = installerFor(features, { role: "control-plane" }).files.map(({ path }) => path);
  expect(paths).toEqual([...new Set(paths)]);
});
