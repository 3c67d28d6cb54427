import { beforeAll, describe } from "vitest";
import { backToOne, controlPlaneSize } from "./scenarios/control-plane-size.ts";
import { destroyPastTheDead, workers } from "./scenarios/workers.ts";
import { labNodes } from "./support/cluster.ts";
import { startLoadTarget } from "./support/load.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("resizing", {
  ...leanSettings(),
  nodes: labNodes("cp-1", "worker-1"),
  maintenance: { rebootedAt: "2026-01-01" },
});

describe("a cluster that grows and shrinks", thorough, () => {
  shareCluster(stack, []);
  beforeAll(() => startLoadTarget(stack));

  describe("the control plane", () => controlPlaneSize(stack));
  describe("workers", () => workers(stack));
  describe("shrinking", () => backToOne(stack));
  describe("destruction", () => destroyPastTheDead(stack));
});
