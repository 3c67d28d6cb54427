import { expect, test } from "vitest";
import { releaseItems } from "../../../lab/toolchain/releases.ts";
import { editNode, specOf } from "../../fixtures/specs.ts";

test("a pinned node adds its kubelet, and nothing else, to the releases", () => {
  const usual = releaseItems(specOf());
  const pinned = releaseItems(specOf(editNode("worker-1", { kubernetesVersion: "1.33.4" })));
  expect(pinned).toMatchObject([...usual, { name: "kubelet-release", version: "1.33.4" }]);
  expect(pinned.at(-1).args[0]).toMatch(/\/v1\.33\.4\/.*\/kubelet$/);
});
