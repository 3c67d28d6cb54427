import { expect, test } from "vitest";
import { scriptFoldersOf } from "../../../components/engine/unit/installer.ts";
import { features } from "../../../stacks/features.ts";
import { scriptFolders, scriptsOfFeatures } from "../../fixtures/scripts.ts";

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
  expect([...scriptFoldersOf(features, role).keys()].sort()).toEqual(names.toSorted());
});

test("every folder of scripts belongs to a feature, under the name that fake hosts give it", () => {
  expect(scriptFoldersOf(features, "control-plane")).toEqual(scriptFolders);
  expect(scriptFoldersOf(features, "worker")).toEqual(scriptFoldersOf(scriptsOfFeatures, "worker"));
});
