import { expect, test } from "vitest";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

test("no two features own the same API object", async () => {
  const { resources, errors } = await declareCluster(
    specOf({
      nodes: nodeMap(1, 1),
      vpa: { enabled: true, replicas: { admissionController: 2 } },
      metrics: { enabled: true, scrapers: ["monitoring/prometheus"] },
    }),
  );
  const objects = resources
    .filter(({ type }) => type.startsWith("kubernetes:"))
    .map(({ inputs: { kind, metadata } }) => `${kind} ${metadata.namespace}/${metadata.name}`);
  expect(errors).toEqual([]);
  expect(objects.length).toBeGreaterThan(50);
  expect(objects.filter((object, index) => objects.indexOf(object) !== index)).toEqual([]);
});
