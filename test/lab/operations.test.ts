import { describe } from "vitest";
import { caRotation } from "./scenarios/ca-rotation.ts";
import { sleepAndWake } from "./scenarios/hibernation.ts";
import { resourcePolicy } from "./scenarios/resource-policy.ts";
import { restoreInPlace } from "./scenarios/restore.ts";
import { fullDisk } from "./scenarios/sick-hosts.ts";
import { minorUpgrade } from "./scenarios/upgrades.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

// Each operation that can destroy a cluster, once, on the smallest cluster that shows it. The
// upgrade ends at the version of Pulumi.dev.yaml, so that CI builds only one other Kubernetes.
const settings = leanSettings("cp-1", "worker-1");
const stack = new Stack("operations", { ...settings, kubernetesVersion: "1.33.4" });

shareCluster(stack, []);

describe("an upgrade", () => minorUpgrade(stack, settings.kubernetesVersion));
describe("a restore", () => restoreInPlace(stack));
describe("hibernation", () => sleepAndWake(stack));
describe("a rotation of the CA", () => caRotation(stack));
describe("a full disk", thorough, () => fullDisk(stack));
describe("a resource manager", thorough, () => resourcePolicy(stack));
