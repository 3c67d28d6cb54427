import { asMap, type Draft, validFields } from "../draft.ts";
import { isMap, type Path, valueAt } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { defaultShutdownPeriod } from "../resolve-kubelet.ts";
import { isBlank } from "../schema/fields.ts";
import { writtenFlags } from "../schema/flags.ts";
import { kubeletFields, shutdownFields } from "../schema/kubelet.ts";
import { Kubelet } from "./kubelet-layers.ts";

/** A key, its flag, and its places in KubeletConfiguration. Maps are compared entry by entry. */
const equivalents = [
  ["systemReserved", "system-reserved", "systemReserved"],
  ["kubeReserved", "kube-reserved", "kubeReserved"],
  ["eviction.hard", "eviction-hard", "evictionHard"],
  ["eviction.soft", "eviction-soft", "evictionSoft"],
  ["eviction.softGracePeriod", "eviction-soft-grace-period", "evictionSoftGracePeriod"],
  ["eviction.maxPodGracePeriod", "eviction-max-pod-grace-period", "evictionMaxPodGracePeriod"],
  [
    "eviction.transitionPeriod",
    "eviction-pressure-transition-period",
    "evictionPressureTransitionPeriod",
  ],
  ["shutdown.gracePeriod", undefined, "shutdownGracePeriod", "shutdownGracePeriodByPodPriority"],
  [
    "shutdown.criticalPodsGracePeriod",
    undefined,
    "shutdownGracePeriodCriticalPods",
    "shutdownGracePeriodByPodPriority",
  ],
  ["lockFile", "lock-file"],
  ["exitOnLockContention", "exit-on-lock-contention"],
  ["controllerAttachDetach", "enable-controller-attach-detach", "enableControllerAttachDetach"],
] as const;

/** Each node sees the cluster's section, whose problems are named only once. */
export function checkKubelet(draft: Draft): Iterable<Problem> {
  const { nodes, cloud } = draft.written;
  const isExternal = asMap(cloud).provider === "external";
  const problems = Object.entries(asMap(nodes)).flatMap(([name, node]) => {
    const kubelet = new Kubelet(draft, name);
    const hasId = !isBlank(asMap(node).providerId);
    const idKey = ["nodes", name, "providerId"];
    return [
      ...setTwice(kubelet),
      ...(isExternal ? overridesOf(kubelet, ["cloud", "provider"], "cloud-provider", []) : []),
      ...(hasId ? overridesOf(kubelet, idKey, "provider-id", [["providerID"]]) : []),
      ...lockWithoutFile(kubelet),
      ...criticalPeriodTooLong(kubelet),
    ];
  });
  return new Map(problems.map((problem) => [problem.path + problem.message, problem])).values();
}

function* setTwice(kubelet: Kubelet): Generator<Problem> {
  for (const layer of kubelet.layers) {
    for (const [key, flag, ...fields] of equivalents) {
      const steps = key.split(".");
      const value = valueAt(layer.value, steps);
      if (isBlank(value)) continue;
      const entries = Object.entries(asMap(value)).filter(([, item]) => !isBlank(item));
      for (const entry of isMap(value) ? entries.map(([name]) => [name]) : [[]]) {
        const places = fields.map((field) => [field, ...entry]);
        yield* overridesOf(kubelet, [...layer.path, ...steps, ...entry], flag, places);
      }
    }
  }
}

/** Refuses the flag and the places in `config` that would override `key`. */
function* overridesOf(
  { layers }: Kubelet,
  key: Path,
  flag: string | undefined,
  places: string[][],
): Generator<Problem> {
  const message = `would override ${formatPath(key)}. Keep one of them.`;
  for (const { path, value: section } of layers) {
    for (const written of writtenFlags(asMap(section).extraArgs)) {
      if (written.name === flag) yield problemAt([...path, "extraArgs", written.key], message);
    }
    for (const [field = "", entry] of places) {
      const value = valueAt(section, ["config", field]);
      if (entry !== undefined && isMap(value)) {
        if (entry in value) yield problemAt([...path, "config", field, entry], message);
      } else if (value !== undefined) {
        yield problemAt([...path, "config", field], message);
      }
    }
  }
}

function* lockWithoutFile(kubelet: Kubelet): Generator<Problem> {
  const { path, value } = kubelet.find("exitOnLockContention");
  if (value === undefined || kubelet.find("lockFile").value !== undefined) return;
  if (kubeletFields.exitOnLockContention.safeParse(value).data) {
    yield problemAt(path, "needs a lock file. Set lockFile, as in /run/lock/kubelet.lock.");
  }
}

function* criticalPeriodTooLong(kubelet: Kubelet): Generator<Problem> {
  const critical = kubelet.find("shutdown", "criticalPodsGracePeriod");
  const whole = kubelet.find("shutdown", "gracePeriod");
  const { gracePeriod, criticalPodsGracePeriod } = validFields(shutdownFields, {
    gracePeriod: whole.value ?? defaultShutdownPeriod,
    criticalPodsGracePeriod: critical.value,
  });
  if (!gracePeriod || !criticalPodsGracePeriod) return;
  if (parseInt(criticalPodsGracePeriod) <= parseInt(gracePeriod)) return;
  const name = whole.value === undefined ? "the default gracePeriod" : formatPath(whole.path);
  yield problemAt(
    critical.path,
    `${criticalPodsGracePeriod} is longer than ${name}, ${gracePeriod}, of which it is a part. Shorten it, or lengthen that.`,
  );
}
