import { describe } from "vitest";
import { addons, prepareAddons } from "./scenarios/addons.ts";
import { certificates, prepareCertificates } from "./scenarios/certificates.ts";
import { dns, prepareDns } from "./scenarios/dns.ts";
import { dualStack, prepareDualStack } from "./scenarios/dual-stack.ts";
import { identity, prepareIdentity } from "./scenarios/identity.ts";
import { images, prepareImages } from "./scenarios/images.ts";
import { nodes, prepareNodes } from "./scenarios/nodes.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const stack = new Stack("equipped", leanSettings("cp-1", "worker-1"));

describe("a cluster with many features", thorough, () => {
  shareCluster(stack, [
    prepareCertificates,
    prepareIdentity,
    prepareDualStack,
    prepareNodes,
    prepareImages,
    prepareDns,
    prepareAddons,
  ]);

  describe("certificates", () => certificates(stack));
  describe("identity", () => identity(stack));
  describe("dual stack", () => dualStack(stack));
  describe("images", () => images(stack));
  describe("nodes", () => nodes(stack));
  describe("DNS", () => dns(stack));
  describe("add-ons", () => addons(stack));
});
