import { etcdEndpointsOf } from "../../cluster/etcd-members.ts";
import { isAheadOfTheApi } from "../../cluster/running-versions.ts";
import type { UnitType } from "../../engine/unit/command-types.ts";
import { downloadSettings } from "../../engine/unit/file-set.ts";
import { downloadsOf, type Spec } from "../../spec/index.ts";
import { renderApiServer } from "./render-api-server.ts";
import { renderControllerManager, renderScheduler } from "./render-controllers.ts";

const kubectl: UnitType = {
  name: "kubectl",
  nodes: "control-plane",
  phase: "api",
  sharesTurn: () => true,
  render: (spec) => ({
    name: "kubectl",
    driver: "control-plane/kubectl.sh",
    settings: downloadSettings("kubectl", downloadsOf(spec).kubectl),
    files: [],
  }),
  start: { after: "runtime" },
};

const controller: Omit<UnitType, "name" | "render"> = {
  nodes: "control-plane",
  phase: "controllers",
  process: {},
  start: {
    after: "kube-apiserver",
    mustRollInOrder: (_, node, facts) => isAheadOfTheApi(facts, node.kubernetesVersion),
  },
};

export function controlPlaneUnits(
  endpointsOf: (spec: Spec) => readonly string[] = etcdEndpointsOf,
): UnitType[] {
  return [
    {
      name: "kube-apiserver",
      nodes: "control-plane",
      phase: "api",
      render: (spec, node) => renderApiServer(spec, node, endpointsOf(spec)),
      process: {},
      // It needs etcd's quorum.
      start: { after: "etcd", afterAllOf: () => "etcd" },
    },
    kubectl,
    { ...controller, name: "kube-controller-manager", render: renderControllerManager },
    {
      ...controller,
      name: "kube-scheduler",
      render: renderScheduler,
      // A maintenance restart takes one pod at a time.
      sharesTurn: ({ maintenance }) => maintenance.restartedAt === undefined,
    },
  ];
}
