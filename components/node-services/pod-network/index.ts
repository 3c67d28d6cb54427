import { core, rbac } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Hosts } from "../../engine/hosts.ts";
import { unitId } from "../../engine/rollout/unit-id.ts";
import { sameOnAllNodes, type UnitType } from "../../engine/unit/command-types.ts";
import { digestOf } from "../../engine/unit/credentials.ts";
import { addressesOf, controlPlaneNodes, type Spec } from "../../spec/index.ts";
import { bindingOf, rbacGroup as apiGroup } from "../../workload/rbac.ts";
import { allow } from "../../workload/workload.ts";
import { renderPodNetwork } from "./render.ts";

/** nodes.sh reads it. */
const addressList = { namespace: "kube-system", name: "keelson-nodes" };

export const podNetworkUnit: UnitType = {
  name: "pod-network",
  nodes: "all",
  phase: "own",
  render: sameOnAllNodes((spec) => {
    const nodeList = spec.nodes.map(({ name, address }) => `${name}=${address}`).join();
    return renderPodNetwork(spec, digestOf(nodeList));
  }),
};

export interface PodNetworkArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  /** Names the role with which hosts read the Nodes, and a user who has it too. */
  readonly user: string;
}

/** Connects the nodes' pod ranges. Created means that every Node is Ready. */
export class PodNetwork extends pulumi.ComponentResource {
  constructor(name: string, args: PodNetworkArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super("keelson:index:PodNetwork", name, {}, opts);
    const { spec, hosts, user } = args;
    const metadata = { name: user };
    const objectOptions = { parent: this, deletedWith: opts.deletedWith };

    const rules = [
      allow("", ["nodes"], ["get", "list"]),
      { ...allow("", ["configmaps"], ["get"]), resourceNames: [addressList.name] },
    ];
    const grant = bindingOf(metadata, [
      { apiGroup, kind: "User", name: user },
      // Hosts use their kubelet's certificate, which can be revoked for one of them.
      { apiGroup, kind: "Group", name: "system:nodes" },
    ]);
    const role = new rbac.v1.ClusterRole(`${name}-pod-network`, { metadata, rules }, objectOptions);
    const binding = new rbac.v1.ClusterRoleBinding(`${name}-pod-network`, grant, objectOptions);
    // A node that leaves must keep its routes until the roster has drained it.
    const rosters = controlPlaneNodes(spec).map((node) => unitId(node, "roster"));
    const drained = hosts.units(rosters.slice(0, 1));
    const data = spec.nodes.map((node) => [node.name, addressesOf(node).join(" ")] as const);
    const addresses = new core.v1.ConfigMap(
      `${name}-node-addresses`,
      { metadata: addressList, data: Object.fromEntries(data) },
      { ...objectOptions, dependsOn: drained },
    );

    hosts.declareUnits(podNetworkUnit, { parent: this, dependsOn: [role, binding, addresses] });
    this.registerOutputs();
  }
}
