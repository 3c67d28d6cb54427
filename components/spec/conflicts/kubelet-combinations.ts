import { secondsOf } from "../config-files/field-types.ts";
import { evictionSignals } from "../config-files/kubelet-fields.ts";
import { asMap, type Draft, flagsIn, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { defaultShutdownPeriod } from "../resolve-kubelet.ts";
import { isBlank, onOrOff } from "../schema/fields.ts";
import { shutdownFields } from "../schema/kubelet.ts";
import { ipv6Fields } from "../schema/network.ts";
import { type Kubelet, kubeletsOf } from "./kubelet-layers.ts";

type Rule = (kubelet: Kubelet, draft: Draft) => Iterable<Problem>;

const rules: Rule[] = [
  podsAndAddresses,
  imageGcThresholds,
  softEviction,
  shutdownPeriods,
  staticPolicies,
  enforcement,
  parallelPulls,
  heartbeat,
  webhookAuthentication,
];

/** Fields of `kubelet.config` that are each valid alone, but not beside the rest or Keelson's own. */
export function kubeletCombinations(draft: Draft): Problem[] {
  return kubeletsOf(draft).flatMap((kubelet) => rules.flatMap((rule) => [...rule(kubelet, draft)]));
}

const numberOr = (value: unknown, fallback: number): number =>
  typeof value === "number" ? value : fallback;

const defaultMaxPods = 110;

/** The scheduler would send pods to a node that has no address for them. */
function* podsAndAddresses(kubelet: Kubelet, { network, written }: Draft): Generator<Problem> {
  // Another CNI may hand out addresses in its own way.
  if (network.cni !== "builtin" || kubelet.hasFlag("max-pods")) return;
  const { ipv6 } = asMap(written.network);
  const masks = [
    ["network.nodeMaskSize", 32, network.nodeMaskSize],
    ["network.ipv6.nodeMaskSize", 128, validFields(ipv6Fields, ipv6).nodeMaskSize],
  ] as const;
  const asked = numberOr(kubelet.config("maxPods"), 0);
  const pods = asked || defaultMaxPods;
  for (const [key, bits, mask] of masks) {
    if (mask === undefined) continue;
    // The range's first address and the gateway's are taken, and in IPv4 the last.
    const room = 2 ** (bits - mask) - (bits === 32 ? 3 : 2);
    if (pods <= room) continue;
    yield kubelet.problem(
      "maxPods",
      `${asked || `the default, ${pods},`} is more pods than a node has addresses for: ${key} is ${mask}, which gives ${room}. Set maxPods to at most ${room}, or give a new cluster a lower ${key}.`,
    );
  }
}

function* imageGcThresholds(kubelet: Kubelet): Generator<Problem> {
  const [highKey, lowKey] = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"];
  const high = numberOr(kubelet.config(highKey), 85);
  const low = numberOr(kubelet.config(lowKey), 80);
  if (low < high || kubelet.hasFlag("image-gc-")) return;
  yield kubelet.problem(
    isBlank(kubelet.config(lowKey)) ? highKey : lowKey,
    `leaves ${lowKey} at ${low}, which is not below ${highKey}, ${high}. Set both.`,
  );
}

function* softEviction(kubelet: Kubelet): Generator<Problem> {
  if (isBlank(kubelet.config("evictionSoft")) || kubelet.hasFlag("eviction-soft")) return;
  for (const signal of evictionSignals.split(/\s+/)) {
    const { path, value } = kubelet.find("config", "evictionSoft", signal);
    const isOff = isBlank(value) || value === "0%" || value === "100%";
    if (isOff || !isBlank(kubelet.config("evictionSoftGracePeriod", signal))) continue;
    yield problemAt(
      path,
      "has no entry in evictionSoftGracePeriod, so the kubelet would not start. Add one, or use kubelet.eviction.soft.",
    );
  }
}

/** Keelson sets both periods, so an overridden period is compared with Keelson's other period. */
function* shutdownPeriods(kubelet: Kubelet): Generator<Problem> {
  const [wholeKey, criticalKey] = ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods"];
  const byPriority = kubelet.config("shutdownGracePeriodByPodPriority");
  const overrides = [kubelet.config(wholeKey), kubelet.config(criticalKey), byPriority];
  if (overrides.every((value) => value === undefined)) return;
  const own = validFields(shutdownFields, {
    gracePeriod: kubelet.find("shutdown", "gracePeriod").value,
    criticalPodsGracePeriod: kubelet.find("shutdown", "criticalPodsGracePeriod").value,
  });
  const ownWhole = parseInt(own.gracePeriod ?? defaultShutdownPeriod);
  const ownCritical = secondsOf(own.criticalPodsGracePeriod) ?? Math.floor(ownWhole / 3);
  const read = (key: string, fallback: number): number | undefined =>
    kubelet.config(key) === undefined ? fallback : secondsOf(kubelet.config(key) ?? "0");
  const [whole, critical] = [read(wholeKey, ownWhole), read(criticalKey, ownCritical)];
  if (whole === undefined || critical === undefined) return;
  if (Array.isArray(byPriority) && byPriority.length > 0 && whole + critical > 0) {
    yield kubelet.problem(
      "shutdownGracePeriodByPodPriority",
      `cannot stand beside ${wholeKey} and ${criticalKey}, which Keelson sets. Set both to null here.`,
    );
  } else if (critical > whole) {
    yield kubelet.problem(
      kubelet.config(wholeKey) === undefined ? criticalKey : wholeKey,
      `leaves ${critical}s for critical pods out of ${whole}s in all. Use kubelet.shutdown instead.`,
    );
  }
}

function* staticPolicies(kubelet: Kubelet): Generator<Problem> {
  const reservesCpu = (): boolean =>
    ["reserved-cpus", "kube-reserved", "system-reserved"].some((flag) => kubelet.hasFlag(flag)) ||
    !isBlank(kubelet.config("reservedSystemCPUs")) ||
    ["kubeReserved", "systemReserved"].some(
      (key) => !isBlank(kubelet.config(key, "cpu") ?? kubelet.find(key, "cpu").value),
    );
  if (kubelet.config("cpuManagerPolicy") === "static" && !reservesCpu()) {
    yield kubelet.problem(
      "cpuManagerPolicy",
      "is static, which needs some CPU kept from pods. Set kubelet.kubeReserved.cpu, kubelet.systemReserved.cpu or reservedSystemCPUs.",
    );
  }
  const reservesMemory = (): boolean =>
    !isBlank(kubelet.config("reservedMemory")) || kubelet.hasFlag("reserved-memory");
  if (kubelet.config("memoryManagerPolicy") === "Static" && !reservesMemory()) {
    yield kubelet.problem(
      "memoryManagerPolicy",
      "is Static, which needs some memory kept from pods. Add reservedMemory.",
    );
  }
}

function* enforcement(kubelet: Kubelet): Generator<Problem> {
  const enforced = [kubelet.config("enforceNodeAllocatable") ?? []].flat();
  for (const part of ["system", "kube"]) {
    const isEnforced = enforced.some(
      (each) => typeof each === "string" && each.startsWith(`${part}-reserved`),
    );
    const key = `${part}ReservedCgroup`;
    if (isEnforced && isBlank(kubelet.config(key)) && !kubelet.hasFlag(`${part}-reserved-cgroup`)) {
      yield kubelet.problem(
        "enforceNodeAllocatable",
        `enforces ${part}-reserved, which needs a cgroup to limit. Add ${key}.`,
      );
    }
  }
}

function* parallelPulls(kubelet: Kubelet): Generator<Problem> {
  const isSerial = kubelet.config("serializeImagePulls") === true;
  if (isSerial && numberOr(kubelet.config("maxParallelImagePulls"), 1) > 1) {
    yield kubelet.problem(
      "maxParallelImagePulls",
      "is above 1, and serializeImagePulls is true. Remove one of them.",
    );
  }
}

/** The controller manager's default from 1.32. */
const nodeMonitorGraceSeconds = 50;

/** A node with too long a lease starts Ready, and turns NotReady only after its health check has passed. */
function* heartbeat(kubelet: Kubelet, { written }: Draft): Generator<Problem> {
  const renewal = numberOr(kubelet.config("nodeLeaseDurationSeconds"), 0) / 4;
  if (renewal < nodeMonitorGraceSeconds) return;
  // A status report counts as a heartbeat too. It follows the update's frequency if only that is set.
  const report =
    kubelet.config("nodeStatusReportFrequency") ?? kubelet.config("nodeStatusUpdateFrequency");
  if ((secondsOf(report) ?? Infinity) < nodeMonitorGraceSeconds) return;
  if ("node-monitor-grace-period" in flagsIn(written.controllerManager)) return;
  yield kubelet.problem(
    "nodeLeaseDurationSeconds",
    `renews the lease every ${renewal}s, and a node counts as dead after ${nodeMonitorGraceSeconds}s. Lower it, or raise node-monitor-grace-period in controllerManager.extraArgs.`,
  );
}

function* webhookAuthentication(kubelet: Kubelet, { written, vpa }: Draft): Generator<Problem> {
  const { path, value } = kubelet.find("config", "authentication", "webhook", "enabled");
  if (value !== false) return;
  if (onOrOff.safeParse(asMap(written.metricsServer).enabled).data ?? vpa.enabled) {
    yield problemAt(
      path,
      "is false, so metrics-server could not log in to the kubelet. Remove it, or set metricsServer.enabled to false.",
    );
  }
}
