import type { Feature } from "../../engine/feature.ts";
import { ports } from "../../spec/index.ts";
import { Metrics } from "./index.ts";

export const metrics: Feature = {
  name: "metrics",
  isOn: (spec) => spec.metrics.enabled,
  stage: "objects",
  ports: () =>
    [ports.etcdHealth, ports.controllerManager, ports.scheduler].map((number) => ({
      protocol: "tcp",
      number,
      nodes: "control-plane",
      openTo: "nodes",
      traffic: { from: "all", purpose: "the control plane's metrics", isOptional: true },
    })),
  reservedObjects: () => [
    "Service kube-system/(etcd|kube-(apiserver|controller-manager|scheduler))-metrics",
  ],
  declare: ({ name, spec, options }) => new Metrics(name, { spec }, options),
};
