import {
  controlPlaneNodes,
  kubeletSkew,
  minorsBetween,
  type NodeSpec,
  type Spec,
} from "../spec/index.ts";
import type { UnitName } from "./bundle.ts";
import { type Delivery, describeChange } from "./changes.ts";
import { type FactsByNode, isDown, isUnknown } from "./facts.ts";
import { installerFor } from "./installer.ts";
import { getsNewResourcePolicy } from "./resource-policy.ts";
import type { Restoration } from "./restoration.ts";
import { isAheadOfTheApi, runningVersions } from "./running-versions.ts";
import { type UnitId, unitId } from "./unit-id.ts";

/** What the order of a run depends on. */
export interface Situation {
  /** Whether it may be running, so that it must not restart out of turn. */
  readonly isUp: (node: NodeSpec, unit: UnitName) => boolean;
  /** Whether its health check gave no verdict. */
  readonly isUnknown: (node: NodeSpec, unit: UnitName) => boolean;
  /** As `describeChange` gives it. */
  readonly changeOf: (node: NodeSpec, unit: UnitName) => string | undefined;
  /** Whether its scripts are replaced by those of another release. */
  readonly changesRelease: (node: NodeSpec) => boolean;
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

export function situationOf(
  spec: Spec,
  facts: FactsByNode,
  deliveries: ReadonlyMap<UnitId, Delivery> = new Map(),
): Situation {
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
    return host !== undefined && !isDown(host, unit) && minorsBetween(version, wanted) !== 0;
  };
  const hasOtherRelease = (node: NodeSpec): boolean => {
    const host = facts.get(node.name);
    return host?.units.has("scripts") === true && host.release !== installerFor(node).digest;
  };
  const mayChangeRelease = facts.size === 0 || spec.nodes.some(hasOtherRelease);
  const drainsForPolicy = (node: NodeSpec): boolean => {
    const host = facts.get(node.name);
    return !!host && !isDown(host, "kubelet") && getsNewResourcePolicy(node, host.appliedFiles);
  };

  return {
    // A host that was not surveyed counts as healthy, which gives the careful order.
    isUp: ({ name }, unit) => {
      const host = facts.get(name);
      return host === undefined || !isDown(host, unit);
    },
    isUnknown: ({ name }, unit) => {
      const host = facts.get(name);
      return host !== undefined && isUnknown(host, unit);
    },
    changeOf: (node, unit) => {
      const [host, delivery] = [facts.get(node.name), deliveries.get(unitId(node, unit))];
      return host && delivery && describeChange({ spec, node, facts: host }, unit, delivery);
    },
    changesRelease: (node) => (facts.has(node.name) ? hasOtherRelease(node) : mayChangeRelease),
    keepsItsTurn: (node, unit) => {
      const version = node.kubernetesVersion;
      if (unit === "runtime") return drains(node, unit, "containerd", spec.versions.containerd);
      if (unit === "kubelet")
        return (
          breaksSkew(version) || drains(node, unit, "kubernetes", version) || drainsForPolicy(node)
        );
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
