import {
  controlPlaneNodes,
  kubeletSkew,
  minorsBetween,
  type NodeSpec,
  type Spec,
} from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";
import { type FactsByNode, isUp } from "./facts.ts";
import type { Restoration } from "./restoration.ts";
import { isAheadOfTheApi, runningVersions } from "./running-versions.ts";

/** What the order of a run depends on. */
export interface Situation {
  readonly isUp: (node: NodeSpec, unit: UnitName) => boolean;
  /** Whether the Unit waits for its turn in the roll, even if it or one above it is down. */
  readonly keepsItsTurn: (node: NodeSpec, unit: UnitName) => boolean;
  /** Whether its balancer does not know one of the API servers. */
  readonly lacksBackend: (node: NodeSpec) => boolean;
  /** Whether a running pod network may get another `network.mtu`. */
  readonly changesMtu: boolean;
  readonly isNew: (node: NodeSpec) => boolean;
  readonly isSurveyed: (node: NodeSpec) => boolean;
  readonly restoration?: Restoration;
}

export function situationOf(spec: Spec, facts: FactsByNode): Situation {
  const servers = controlPlaneNodes(spec).map(({ address }) => address);
  const running = runningVersions(facts, "kube-apiserver");
  const lags = (version: string): number[] =>
    running.map((server) => minorsBetween(version, server.version));
  const breaksSkew = (kubelet: string): boolean =>
    lags(kubelet).some((lag) => lag < 0 || lag > kubeletSkew);
  // A drain needs the API.
  const drains = (node: NodeSpec, unit: UnitName, program: string, wanted: string): boolean => {
    const host = facts.get(node.name);
    const version = host?.versions.get(program) ?? wanted;
    return host !== undefined && isUp(host, unit) && minorsBetween(version, wanted) !== 0;
  };

  return {
    // A host that was not surveyed counts as healthy, which gives the careful order.
    isUp: ({ name }, unit) => {
      const host = facts.get(name);
      return host === undefined || isUp(host, unit);
    },
    keepsItsTurn: (node, unit) => {
      const version = node.kubernetesVersion;
      if (unit === "runtime") return drains(node, unit, "containerd", spec.versions.containerd);
      if (unit === "kubelet")
        return breaksSkew(version) || drains(node, unit, "kubernetes", version);
      const isController = unit === "kube-controller-manager" || unit === "kube-scheduler";
      return isController && isAheadOfTheApi(facts, version);
    },
    lacksBackend: ({ name }) =>
      servers.some((address) => facts.get(name)?.backends.includes(address) === false),
    changesMtu:
      facts.size === 0 ||
      [...facts.values()].some(
        ({ units, podMtu }) => units.has("pod-network") && podMtu !== spec.network.mtu,
      ),
    isNew: ({ name }) => facts.get(name)?.units.has("kubelet") === false,
    isSurveyed: ({ name }) => facts.has(name),
  };
}
