// Where the pods of Keelson's Deployments run, and how many a drain may evict.
import type { policy, types } from "@pulumi/kubernetes";
import { controlPlaneNodes, type NodeSpec, type Spec, type Taint } from "../spec/index.ts";

export function scheduling(
  spec: Spec,
  matchLabels: Record<string, string>,
): Partial<types.input.core.v1.PodSpec> {
  return {
    nodeSelector: { "kubernetes.io/os": "linux" },
    tolerations: tolerations(spec),
    topologySpreadConstraints: [
      {
        topologyKey: "kubernetes.io/hostname",
        maxSkew: 1,
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: { matchLabels },
        // Counting the outgoing pods too could leave all the new ones on one node.
        matchLabelKeys: ["pod-template-hash"],
      },
    ],
  };
}

export function disruptionBudget(
  metadata: types.input.meta.v1.ObjectMeta,
  matchLabels: Record<string, string>,
): policy.v1.PodDisruptionBudgetArgs {
  return {
    metadata,
    // A broken replica must not hold up a drain.
    spec: {
      selector: { matchLabels },
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: "AlwaysAllow",
    },
  };
}

/** If the user has tainted every node, system pods tolerate the control plane's taints. */
function tolerations(spec: Spec): types.input.core.v1.Toleration[] {
  const standard = ["node-role.kubernetes.io/control-plane", "CriticalAddonsOnly"];
  const blockingTaints = ({ taints }: NodeSpec): Taint[] =>
    taints.filter(({ key, effect }) => effect !== "PreferNoSchedule" && !standard.includes(key));
  const hasUntaintedNode = spec.nodes.some((node) => blockingTaints(node).length === 0);
  const extra = hasUntaintedNode ? [] : controlPlaneNodes(spec).flatMap(blockingTaints);
  const keys = new Set([...standard, ...extra.map(({ key }) => key)]);
  return [...keys].map((key) => ({ key, operator: "Exists" }));
}
