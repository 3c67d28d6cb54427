import { describe } from "vitest";
import { leftAlone } from "./scenarios/left-alone.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { devSettings, leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

// metrics-server brings a certificate that lives in a Secret.
const settings = { ...leanSettings("cp-1", "worker-1"), metricsServer: { enabled: true } };
const stack = new Stack("left-alone", settings);

describe("a cluster that nobody touches", thorough, () => {
  shareCluster(stack, []);

  leftAlone(stack, { lifetime: 600, lifetimes: 3 });
});

describe("three control-plane nodes that nobody touches", thorough, () => {
  const large = new Stack("left-alone-large", devSettings());
  shareCluster(large, []);

  leftAlone(large, { lifetime: 960, lifetimes: 1 });
});
