import type { Feature } from "../../engine/feature.ts";
import { imagesOf, ports } from "../../spec/index.ts";
import { reservedPolicies, reservedWorkload } from "../../workload/reserved.ts";
import { MetricsServer } from "./index.ts";

export const metricsServer: Feature = {
  name: "metrics-server",
  isOn: (spec) => spec.metricsServer.enabled,
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  stage: "pods",
  ports: () => [
    {
      protocol: "tcp",
      number: ports.kubelet,
      nodes: "all",
      openTo: "nodes",
      traffic: {
        from: "workers",
        purpose: "metrics-server's readings",
        unit: "kubelet",
        isOptional: true,
      },
    },
  ],
  images: (spec) => [{ name: imagesOf(spec).metricsServer, nodes: "all" }],
  reservedObjects: () => [
    reservedWorkload("metrics-server"),
    reservedPolicies("metrics-server"),
    "APIService v1beta1\\.metrics\\.k8s\\.io",
  ],
  declare: ({ name, options, servingCertificate, ...wiring }) =>
    new MetricsServer(
      name,
      { ...wiring, certificate: servingCertificate("metrics-server") },
      options,
    ),
};
