import { describe } from "vitest";
import { encryptedSettings, guardedPodNetwork, knownHosts } from "./scenarios/access.ts";
import { addonRemoval, builtInSwap } from "./scenarios/addon-removal.ts";
import { snapshotsOnFullDisk } from "./scenarios/backups.ts";
import { helmHooks } from "./scenarios/helm-hooks.ts";
import { objectsAfterRestore } from "./scenarios/restored-objects.ts";
import { revocation } from "./scenarios/revocation.ts";
import { safeDefaults } from "./scenarios/safe-defaults.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("safe-defaults", leanSettings("cp-1", "worker-1"));

describe("a cluster with default settings", thorough, () => {
  shareCluster(stack, []);

  describe("encrypted settings", () => encryptedSettings(stack));
  describe("host keys", () => knownHosts(stack));
  describe("the pod network", () => guardedPodNetwork(stack));
  describe("nodes and the cluster", () => safeDefaults(stack));
  describe("snapshots", () => snapshotsOnFullDisk(stack));
  describe("Helm hooks", () => helmHooks(stack));
  describe("an add-on's removal", () => addonRemoval(stack));
  describe("a built-in feature as an add-on", () => builtInSwap(stack));
  describe("objects after a restore", () => objectsAfterRestore(stack));
  describe("revocation", () => revocation(stack));
});
