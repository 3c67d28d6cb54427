import { etcdEndpointsOf } from "../../cluster/etcd-members.ts";
import { localPorts } from "../../cluster/local-ports.ts";
import { checkUnsafeEdits } from "../../cluster/unsafe-edits.ts";
import type { Feature } from "../../engine/feature.ts";
import { downloadsOf, imagesOf, ports } from "../../spec/index.ts";
import { ControlPlane } from "./index.ts";
import { controlPlaneUnits } from "./units.ts";
import { storageEdits } from "./unsafe-edits.ts";

const nodes = "control-plane";

export const controlPlane: Feature = {
  name: "control-plane",
  survey: ["node-services/control-plane/survey.sh"],
  scripts: { folder: import.meta.dirname, nodes },
  units: controlPlaneUnits(),
  ports: () => [
    {
      protocol: "tcp",
      number: ports.api,
      nodes,
      openTo: "anyone",
      traffic: { from: "all", purpose: "every node's requests to the API", unit: "kube-apiserver" },
    },
    ...localPorts(nodes, ports.controllerManager, ports.scheduler),
  ],
  images: (spec) => {
    const { apiServer, controllerManager, scheduler } = imagesOf(spec);
    return [apiServer, controllerManager, scheduler].map((name) => ({
      name,
      nodes,
      prefetch: name,
    }));
  },
  downloads: (spec, { role }) => (role === nodes ? [downloadsOf(spec).kubectl] : []),
  declare: ({ name, spec, hosts, options }) =>
    new ControlPlane(name, { spec, hosts, etcdEndpoints: etcdEndpointsOf(spec) }, options),

  *conflicts({ node, facts }) {
    if (node.role === nodes && facts.has.has("root-kubeconfig")) {
      yield `/root/.kube/config exists, and Keelson writes its own. Move it away first.`;
    }
  },
  check: (spec, facts) => checkUnsafeEdits(spec, facts, storageEdits),
};
