import { describe } from "vitest";
import { restoreAcrossRotation, restoreIntoNewStack } from "./scenarios/recovery.ts";
import { startObjectStore } from "./support/object-store.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("lost-state", leanSettings("cp-1", "worker-1"));

shareCluster(stack, [startObjectStore]);

describe("a state and a snapshot from before a rotation", thorough, () =>
  restoreAcrossRotation(stack),
);
describe("the loss of every host and of the state", () => restoreIntoNewStack(stack));
