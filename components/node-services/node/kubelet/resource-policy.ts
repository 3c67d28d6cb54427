// Foretells whether node/resource-policy.sh drains a node for an edit of its kubelet's settings.
import { isDeepStrictEqual } from "node:util";
import {
  kubeletSetting,
  type KubeletSettings,
  kubeletSettingsIn,
  kubeletSettingsOf,
} from "../../../cluster/applied-settings.ts";
import type { Files } from "../../../engine/unit/file-set.ts";
import { type NodeSpec, valueAt } from "../../../spec/index.ts";

const topologyPolicies = ["best-effort", "restricted", "single-numa-node"];

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  return value === undefined ? "" : JSON.stringify(value).replace(/^(\{\}|\[\])$/, "");
}

function policyOf(settings: KubeletSettings): unknown[] {
  const text = (field: string, flag = ""): string => textOf(kubeletSetting(settings, field, flag));
  const last = (field: string, flag: string): string => text(field, flag).replace(/.*,/, "");
  const cores = (field: string, flag: string): string => {
    const value = kubeletSetting(settings, field, flag);
    return textOf(
      typeof value === "string" ? /.*(?:^|,)cpu=([^,]*)/.exec(value)?.[1] : valueAt(value, ["cpu"]),
    );
  };
  const topology = last("topologyManagerPolicy", "topology-manager-policy");
  return [
    last("cpuManagerPolicy", "cpu-manager-policy") === "static" && [
      text("cpuManagerPolicyOptions", "cpu-manager-policy-options"),
      text("reservedSystemCPUs", "reserved-cpus"),
      cores("kubeReserved", "kube-reserved"),
      cores("systemReserved", "system-reserved"),
    ],
    last("memoryManagerPolicy", "memory-manager-policy") === "Static" &&
      text("reservedMemory", "reserved-memory"),
    topologyPolicies.includes(topology) && [
      topology,
      last("topologyManagerScope", "topology-manager-scope") === "pod",
      text("topologyManagerPolicyOptions", "topology-manager-policy-options"),
    ],
    last("enableControllerAttachDetach", "enable-controller-attach-detach") === "false",
    text("userNamespaces"),
  ];
}

function differ(before?: KubeletSettings, after?: KubeletSettings): boolean {
  return !!before && !!after && !isDeepStrictEqual(policyOf(before), policyOf(after));
}

/** Between two sets of the kubelet's files. */
export const isNewResourcePolicy = (before: Files, after: Files): boolean =>
  differ(kubeletSettingsIn(before), kubeletSettingsIn(after));

/** Between the files that a host last applied and the stack file. */
export const getsNewResourcePolicy = (node: NodeSpec, applied: Files = new Map()): boolean =>
  differ(kubeletSettingsIn(applied), kubeletSettingsOf(node));
