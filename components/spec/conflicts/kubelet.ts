import { asMap, type Check, type Draft, soundFields } from "../draft.ts";
import { isMap, type Path } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { defaultShutdownPeriod } from "../resolve-kubelet.ts";
import { isBlank } from "../schema/fields.ts";
import { writtenFlags } from "../schema/flags.ts";
import { kubeletFields, shutdownFields } from "../schema/kubelet.ts";

/** One `kubelet` section as written. */
interface Layer {
  readonly path: Path;
  readonly written: Record<string, unknown>;
}

/** A key, its flag, and its places in KubeletConfiguration. Maps are compared entry by entry. */
const twins = [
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

export const kubeletChecks: Check[] = [kubeletConflicts];

/** Each node sees the cluster's section, whose problems are named only once. */
function kubeletConflicts({ written }: Draft): Iterable<Problem> {
  const cluster = { path: ["kubelet"], written: asMap(written.kubelet) };
  const isExternal = asMap(written.cloud).provider === "external";
  const problems = Object.entries(asMap(written.nodes)).flatMap(([name, node]) => {
    const { kubelet, providerId } = asMap(node);
    const layers = [{ path: ["nodes", name, "kubelet"], written: asMap(kubelet) }, cluster];
    const idKey = ["nodes", name, "providerId"];
    return [
      ...setTwice(layers),
      ...(isExternal ? rivals(layers, ["cloud", "provider"], "cloud-provider", []) : []),
      ...(isBlank(providerId) ? [] : rivals(layers, idKey, "provider-id", [["providerID"]])),
      ...lockWithoutFile(layers),
      ...criticalPeriodTooLong(layers),
    ];
  });
  return new Map(problems.map((problem) => [problem.path + problem.message, problem])).values();
}

/** The first layer that sets a key, and so wins. */
function find(layers: Layer[], key: string): { path: Path; value: unknown } | undefined {
  const steps = key.split(".");
  return layers
    .map(({ path, written }) => ({
      path: [...path, ...steps],
      value: steps.reduce<unknown>((value, step) => asMap(value)[step], written),
    }))
    .find(({ value }) => !isBlank(value));
}

function* setTwice(layers: Layer[]): Generator<Problem> {
  for (const layer of layers) {
    for (const [key, flag, ...fields] of twins) {
      const { path, value } = find([layer], key) ?? {};
      if (!path) continue;
      const entries = Object.entries(asMap(value)).filter(([, item]) => !isBlank(item));
      for (const entry of isMap(value) ? entries.map(([name]) => [name]) : [[]]) {
        const places = fields.map((field) => [field, ...entry]);
        yield* rivals(layers, [...path, ...entry], flag, places);
      }
    }
  }
}

function* rivals(
  layers: Layer[],
  key: Path,
  flag: string | undefined,
  places: string[][],
): Generator<Problem> {
  const message = `would override ${formatPath(key)}. Keep one of them.`;
  for (const { path, written } of layers) {
    for (const rival of writtenFlags(written.extraArgs)) {
      if (rival.name === flag) yield problemAt([...path, "extraArgs", rival.key], message);
    }
    for (const [field = "", entry] of places) {
      const value = asMap(written.config)[field];
      if (entry !== undefined && isMap(value)) {
        if (entry in value) yield problemAt([...path, "config", field, entry], message);
      } else if (value !== undefined) {
        yield problemAt([...path, "config", field], message);
      }
    }
  }
}

function* lockWithoutFile(layers: Layer[]): Generator<Problem> {
  const exit = find(layers, "exitOnLockContention");
  if (!exit || find(layers, "lockFile")) return;
  if (kubeletFields.exitOnLockContention.safeParse(exit.value).data) {
    yield problemAt(exit.path, "needs a lock file. Set lockFile, as in /run/lock/kubelet.lock.");
  }
}

function* criticalPeriodTooLong(layers: Layer[]): Generator<Problem> {
  const critical = find(layers, "shutdown.criticalPodsGracePeriod");
  const whole = find(layers, "shutdown.gracePeriod");
  const { gracePeriod, criticalPodsGracePeriod } = soundFields(shutdownFields, {
    gracePeriod: whole?.value ?? defaultShutdownPeriod,
    criticalPodsGracePeriod: critical?.value,
  });
  if (!critical || !gracePeriod || !criticalPodsGracePeriod) return;
  if (parseInt(criticalPodsGracePeriod) <= parseInt(gracePeriod)) return;
  const name = whole ? formatPath(whole.path) : "the default gracePeriod";
  yield problemAt(
    critical.path,
    `${criticalPodsGracePeriod} is longer than ${name}, ${gracePeriod}, of which it is a part. Shorten it, or lengthen that.`,
  );
}
