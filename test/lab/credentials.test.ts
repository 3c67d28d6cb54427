import { beforeAll, describe } from "vitest";
import { prepareRenewal, renewal } from "./scenarios/renewal.ts";
import { restoreWithoutKey } from "./scenarios/restore.ts";
import { rotation } from "./scenarios/rotation.ts";
import { startLoadTarget } from "./support/load.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { devSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("credentials", devSettings());

describe("a cluster's credentials", thorough, () => {
  shareCluster(stack, [prepareRenewal]);

  describe("renewal", () => renewal(stack));
  describe("rotation", () => {
    beforeAll(() => startLoadTarget(stack));
    restoreWithoutKey(stack, () => rotation(stack));
  });
});
