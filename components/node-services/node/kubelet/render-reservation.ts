import { kubeletSetting, kubeletSettingsOf } from "../../../cluster/applied-settings.ts";
import { sizedOnTheHost } from "../../../cluster/static-pod.ts";
import { type JsonObject, type NodeSpec, valueAt } from "../../../spec/index.ts";

/** The part of KubeletConfiguration that reservation.sh fills in: all that the stack file leaves open. */
export function renderReservation(node: NodeSpec): JsonObject {
  const settings = kubeletSettingsOf(node);
  const setting = (field: string, flag: string): unknown => kubeletSetting(settings, field, flag);
  const mentions = (field: string, flag: string, pattern: RegExp): boolean =>
    pattern.test(JSON.stringify(setting(field, flag) ?? ""));
  const isReserved = (resource: string): boolean =>
    ["kubeReserved", "systemReserved"].some(
      (field) => valueAt(settings.config, [field, resource]) != null,
    ) || (settings.flags.get("system-reserved") ?? "").includes(`${resource}=`);

  // The flag replaces the whole map, and an enforced reservation is a limit for the kubelet itself.
  const isUsers =
    settings.flags.has("kube-reserved") ||
    mentions("enforceNodeAllocatable", "enforce-node-allocatable", /kube-reserved/);
  const isRuledOut = {
    // The static policy takes whole cores for it, and keeps them in its checkpoint.
    cpu:
      Boolean(setting("reservedSystemCPUs", "reserved-cpus")) ||
      mentions("cpuManagerPolicy", "cpu-manager-policy", /static/),
    // Under this policy the kubelet starts only if reservedMemory is exactly the sum of all reservations.
    memory: mentions("memoryManagerPolicy", "memory-manager-policy", /Static/),
    pid: false,
  };
  const open = Object.entries(isRuledOut)
    .filter(([resource, isOut]) => !isOut && !isUsers && !isReserved(resource))
    .map(([resource]) => [resource, sizedOnTheHost] as const);
  return {
    ...(open.length > 0 && { kubeReserved: Object.fromEntries(open) }),
    ...(setting("podPidsLimit", "pod-max-pids") == null && { podPidsLimit: sizedOnTheHost }),
  };
}
