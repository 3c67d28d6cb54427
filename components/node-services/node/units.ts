import { departingMembers, etcdEndpointsOf, nameOf } from "../../cluster/etcd-members.ts";
import { runningVersions } from "../../cluster/running-versions.ts";
import { type FactsByNode, isDown } from "../../engine/survey/facts.ts";
import {
  isIn,
  type Process,
  sameOnAllNodes,
  type UnitType,
} from "../../engine/unit/command-types.ts";
import { type Files, settingsPath } from "../../engine/unit/file-set.ts";
import { kubeletSkew, minorsBetween, type NodeSpec, type Spec } from "../../spec/index.ts";
import { renderKubelet } from "./kubelet/render-kubelet.ts";
import { getsNewResourcePolicy, isNewResourcePolicy } from "./kubelet/resource-policy.ts";
import { renderBalancer } from "./render-balancer.ts";
import { renderRoster } from "./render-roster.ts";
import { renderRuntime } from "./runtime/render-runtime.ts";

/** The rule of runtime.sh and kubelet.sh: a new version restarts, and a new minor version drains first. */
function impactOfVersion(before?: string, after?: string): "restart" | "drain" | undefined {
  if (before === after) return undefined;
  const minorOf = (version = ""): string => version.split(".", 2).join(".");
  return minorOf(before) === minorOf(after) ? "restart" : "drain";
}

function impactOfSettings(unit: string): NonNullable<Process["impactOf"]> {
  const versionIn = (files: Files): string | undefined =>
    /^VERSION=(.*)$/m.exec(files.get(settingsPath(unit)) ?? "")?.[1];
  return (before, after) => impactOfVersion(versionIn(before), versionIn(after));
}

export const runtimeUnit: UnitType = {
  name: "runtime",
  nodes: "all",
  phase: "container-runtime",
  render: renderRuntime,
  process: { impactOf: impactOfSettings("runtime") },
  start: {
    // Such as a mirror, for a pod whose image cannot be pulled.
    mayRepairUnitsAbove: true,
    // A drain needs the API.
    mustRollInOrder: ({ versions: { containerd } }, node, facts) => {
      const host = facts.get(node.name);
      if (!host || isDown(host, "runtime")) return false;
      return impactOfVersion(host.versions.get("containerd") ?? containerd, containerd) === "drain";
    },
  },
  variant: (spec, node, { versions }) => [
    Object.values(spec.containerd.runtimes).map(({ nodes }) => nodes?.includes(node.name)),
    versions.get("containerd"),
  ],
};

export const kubeletUnit: UnitType = {
  name: "kubelet",
  nodes: "all",
  phase: "node-agents",
  render: renderKubelet,
  process: {
    impactOf: (before, after) =>
      isNewResourcePolicy(before, after) ? "drain" : impactOfSettings("kubelet")(before, after),
  },
  start: {
    after: "runtime",
    // A kubelet that finds no API server backs off.
    afterAllOf: ({ role }) => (role === "worker" ? "kube-apiserver" : undefined),
    mayRepairUnitsAbove: true,
    mustRollInOrder: (_, node, facts) => breaksSkew(node, facts) || kubeletDrains(node, facts),
  },
  variant: (_, node, { versions }) => [
    node.kubernetesVersion,
    node.kubelet,
    versions.get("kubelet"),
  ],
};

function breaksSkew({ kubernetesVersion }: NodeSpec, facts: FactsByNode): boolean {
  return runningVersions(facts, "kube-apiserver")
    .map(({ version }) => minorsBetween(kubernetesVersion, version))
    .some((lag) => lag < 0 || lag > kubeletSkew);
}

function kubeletDrains(node: NodeSpec, facts: FactsByNode): boolean {
  const [host, wanted] = [facts.get(node.name), node.kubernetesVersion];
  if (!host || isDown(host, "kubelet")) return false;
  const impact = impactOfVersion(host.versions.get("kubernetes") ?? wanted, wanted);
  return impact === "drain" || getsNewResourcePolicy(node, host.appliedFiles);
}

export const balancerUnit: UnitType = {
  name: "balancer",
  nodes: "all",
  phase: "node-agents",
  render: sameOnAllNodes(renderBalancer),
  process: { reloads: true },
  start: { after: "kubelet" },
};

export function rosterUnit(
  endpointsOf: (spec: Spec) => readonly string[] = etcdEndpointsOf,
): UnitType {
  return {
    name: "roster",
    nodes: "control-plane",
    phase: "own",
    render: sameOnAllNodes((spec) => renderRoster(spec, endpointsOf(spec))),
    // The roster tells members that they leave, and after a revert its files may be unchanged.
    reason: (spec, node, facts) => {
      const names = departingMembers(spec, facts).map(nameOf).join(", ");
      const isDue = names !== "" && isIn("first-control-plane", spec, node);
      return isDue ? { code: "request", text: `etcd lets ${names} go` } : undefined;
    },
  };
}
