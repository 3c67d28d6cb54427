import { beforeAll, describe } from "vitest";
import { backups } from "./scenarios/backups.ts";
import { hibernation } from "./scenarios/hibernation.ts";
import { restarts } from "./scenarios/restarts.ts";
import { otherRestores, restoreAfterTotalLoss } from "./scenarios/restore.ts";
import { startLoadTarget } from "./support/load.ts";
import { startObjectStore } from "./support/object-store.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { devSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("recovery", devSettings());

describe("a cluster with a bucket", thorough, () => {
  shareCluster(stack, [startObjectStore]);

  describe("backups", () => backups(stack));
  describe("restores", () => {
    restoreAfterTotalLoss(stack);
    otherRestores(stack);
  });
  describe("hibernation", () => hibernation(stack));
  describe("a maintenance restart", () => {
    beforeAll(() => startLoadTarget(stack));
    restarts(stack);
  });
});
