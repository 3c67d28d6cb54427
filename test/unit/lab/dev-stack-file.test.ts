import { expect, test } from "vitest";
import { readStackFile } from "../../../cli/stack-file/read.ts";
import { devStackFile } from "../../../lab/paths.ts";

test("Pulumi.dev.yaml is valid, with three control-plane nodes and a worker on the lab's network", () => {
  const { nodes } = readStackFile(devStackFile);
  expect(nodes.map(({ name, role, address }) => `${name} ${role} ${address}`)).toEqual([
    "cp-1 control-plane 10.77.0.11",
    "cp-2 control-plane 10.77.0.12",
    "cp-3 control-plane 10.77.0.13",
    "worker-1 worker 10.77.0.21",
  ]);
});
