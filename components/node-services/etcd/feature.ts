import { votersOf } from "../../cluster/etcd-members.ts";
import { localPorts } from "../../cluster/local-ports.ts";
import type { Feature, Port } from "../../engine/feature.ts";
import { downloadsOf, imagesOf, ports, workerNodes } from "../../spec/index.ts";
import { checkMembership, quorumWarnings } from "./check.ts";
import { etcdFacts } from "./facts.ts";
import { Etcd, memberUnit } from "./index.ts";

const betweenMembers = (number: number, purpose: string): Port => ({
  protocol: "tcp",
  number,
  nodes: "control-plane",
  openTo: "control-plane",
  traffic: { from: "control-plane", purpose, unit: "etcd" },
});

export const etcd: Feature = {
  name: "etcd",
  survey: ["node-services/etcd/survey.sh"],
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  units: [memberUnit],
  ports: () => [
    betweenMembers(ports.etcdClient, "API servers' requests to etcd"),
    betweenMembers(ports.etcdPeer, "etcd's replication"),
    ...localPorts("control-plane", ports.etcdHealth),
  ],
  images: (spec) => [
    { name: imagesOf(spec).etcd, nodes: "control-plane", prefetch: imagesOf(spec).etcd },
  ],
  downloads: (spec, { role }) => (role === "control-plane" ? [downloadsOf(spec).etcd] : []),
  declare: ({ name, spec, hosts, options }) => new Etcd(name, { spec, hosts }, options),

  facts: etcdFacts,
  *preflight({ spec, node, facts }) {
    if (spec.etcd.requireOwnDisk && node.role === "control-plane" && !facts.has.has("etcd-disk")) {
      yield `/var/lib/etcd is not a mount point, and etcd.requireOwnDisk is set. Mount etcd's disk there; docs/upkeep.md says how to move a member that has data.`;
    }
  },
  check: checkMembership,
  warn: quorumWarnings,
  // Such a node's role was edited, and going on would take its member out of etcd.
  requiredWorkers: (spec, facts) => {
    const voters = votersOf(facts).map(({ address }) => address);
    return workerNodes(spec).filter(({ address }) => voters.includes(address));
  },
};
