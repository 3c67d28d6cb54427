import type { HostFile } from "../../../engine/unit/file-set.ts";
import type { JsonObject, NodeSpec } from "../../../spec/index.ts";

type Kubelet = NodeSpec["kubelet"];

/** The kubelet's own, which it drops altogether once any threshold is given. */
const defaultHardThresholds = {
  "memory.available": "100Mi",
  "nodefs.available": "10%",
  "nodefs.inodesFree": "5%",
  "imagefs.available": "15%",
  "imagefs.inodesFree": "5%",
};

/** What unattended-upgrades sets, in a file that sorts after the kubelet's 99-kubelet.conf. */
const commonInhibitorCap = 30;

const hasEntries = (map: object): boolean => Object.keys(map).length > 0;

/** The part of KubeletConfiguration that says what pods get, and when they must go. */
export function renderPolicy(kubelet: Kubelet): JsonObject {
  const { systemReserved, kubeReserved, eviction, shutdown, controllerAttachDetach } = kubelet;
  return {
    ...(hasEntries(systemReserved) && { systemReserved }),
    ...(hasEntries(kubeReserved) && { kubeReserved }),
    ...renderEviction(eviction),
    shutdownGracePeriod: shutdown.gracePeriod,
    shutdownGracePeriodCriticalPods: shutdown.criticalPodsGracePeriod,
    ...(controllerAttachDetach === false && { enableControllerAttachDetach: false }),
  };
}

function renderEviction(eviction: Kubelet["eviction"]): JsonObject {
  const { hard, soft, transitionPeriod } = eviction;
  // The kubelet refuses a soft threshold without a period, and by default gives pods no time.
  const { softGracePeriod = "90s", maxPodGracePeriod = "30s" } = eviction;
  const periods = Object.keys(soft).map((signal) => [signal, softGracePeriod] as const);
  return {
    ...(hasEntries(hard) && { evictionHard: { ...defaultHardThresholds, ...hard } }),
    ...(hasEntries(soft) && {
      evictionSoft: soft,
      evictionSoftGracePeriod: Object.fromEntries(periods),
    }),
    ...((hasEntries(soft) || eviction.maxPodGracePeriod) && {
      evictionMaxPodGracePeriod: parseInt(maxPodGracePeriod),
    }),
    ...(transitionPeriod && { evictionPressureTransitionPeriod: transitionPeriod }),
  };
}

export function lockFlags({ lockFile, exitOnLockContention }: Kubelet): Record<string, string> {
  return {
    ...(lockFile && { "lock-file": lockFile }),
    ...(exitOnLockContention && { "exit-on-lock-contention": "true" }),
  };
}

/** Under a lower cap, the kubelet gives up on graceful shutdown with only a line in its log. */
export function logindFiles({ shutdown }: Kubelet): HostFile[] {
  const seconds = parseInt(shutdown.gracePeriod);
  if (seconds <= commonInhibitorCap) return [];
  const content = `[Login]\nInhibitDelayMaxSec=${seconds}\n`;
  return [{ path: "/etc/systemd/logind.conf.d/zz-keelson.conf", content, mode: "644" }];
}
