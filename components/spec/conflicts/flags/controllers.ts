import { asMap, type Check, type Draft, mapAt } from "../../draft.ts";
import type { Problem } from "../../problems.ts";
import { workerCount } from "../../schema/flag-types.ts";
import { tlsVersions } from "./api-server.ts";
import { checksOfFlags, controlPlaneSize, FlagSection, kubeletSections } from "./section.ts";

// A standby starts no controller, so it looks healthy with any of these mistakes until it leads.
export const controllerChecks: Check[] = [
  elections,
  certificatePairs,
  ...checksOfFlags("controllerManager", [missingControllers, idleControllers, signers, nodeGrace]),
];

const leases = { controllerManager: "kube-controller-manager", scheduler: "kube-scheduler" };

function* elections(draft: Draft): Generator<Problem> {
  for (const [pod, lease] of Object.entries(leases)) {
    const flags = new FlagSection(draft, pod);
    yield* flags.limitTo({ "tls-min-version": tlsVersions });
    if (flags.switch("leader-elect") !== false) {
      // Upstream's roles let each program renew only this lease.
      yield* flags.limitTo({
        "leader-elect-resource-lock": ["leases"],
        "leader-elect-resource-name": [lease],
        "leader-elect-resource-namespace": ["kube-system"],
      });
      // The scheduler's own file may hold the other durations.
      if (!flags.has("config")) yield* leaseDurations(flags);
    } else if (controlPlaneSize(draft) > 1) {
      yield* flags.keepOn({
        "leader-elect": `every control-plane node's ${lease} would act at once`,
      });
    }
  }
}

function* leaseDurations(flags: FlagSection): Generator<Problem> {
  const leaseFlag = "leader-elect-lease-duration";
  const renewFlag = "leader-elect-renew-deadline";
  const retryFlag = "leader-elect-retry-period";
  const lease = flags.seconds(leaseFlag, 15);
  const renew = flags.seconds(renewFlag, 10);
  const retry = flags.seconds(retryFlag, 2);
  if (lease <= renew) {
    yield flags.problem(
      flags.has(renewFlag) ? renewFlag : leaseFlag,
      `leaves ${leaseFlag}, ${lease}s, no longer than ${renewFlag}, ${renew}s. Make the lease longer than the deadline.`,
    );
  }
  if (retry <= 0) yield flags.problem(retryFlag, "is not above zero. Use a period such as 2s.");
  // client-go adds this much jitter to a retry.
  if (renew <= retry * 1.2) {
    yield flags.problem(
      flags.has(retryFlag) ? retryFlag : renewFlag,
      `leaves ${renewFlag}, ${renew}s, too short for ${retryFlag}, ${retry}s. Make the deadline more than 1.2 times the period.`,
    );
  }
}

const pairs = [
  ["apiServer", "proxy-client"],
  ["controllerManager", "cluster-signing"],
  ["controllerManager", "tls"],
  ["scheduler", "tls"],
] as const;

function* certificatePairs(draft: Draft): Generator<Problem> {
  for (const [pod, prefix] of pairs) {
    const flags = new FlagSection(draft, pod);
    const pair = [`${prefix}-cert-file`, `${prefix}${prefix === "tls" ? "-private" : ""}-key-file`];
    const given = pair.find((name) => flags.has(name));
    const missing = pair.find((name) => !flags.has(name));
    if (given === undefined || missing === undefined) continue;
    // Keelson passes the other file of its own pairs.
    const isKeelsons = /^\/etc\/kubernetes\/pki\/(ca|signing-ca|front-proxy-client)\.\w+$/;
    if (prefix !== "tls" && isKeelsons.test(flags.text(given) ?? "")) continue;
    yield flags.problem(given, `is one half of a certificate and its key. Add ${missing}.`);
  }
}

/** Without these no pod of DNS or kube-proxy runs, or nothing is deleted. Each with its alias. */
const essential = {
  "daemonset-controller": "daemonset",
  "deployment-controller": "deployment",
  "endpointslice-controller": "endpointslice",
  "garbage-collector-controller": "garbagecollector",
  "namespace-controller": "namespace",
  "node-lifecycle-controller": "nodelifecycle",
  "replicaset-controller": "replicaset",
  "root-ca-certificate-publisher-controller": "root-ca-cert-publisher",
  "serviceaccount-controller": "serviceaccount",
};

function* missingControllers(flags: FlagSection, draft: Draft): Generator<Problem> {
  const chosen = flags.items("controllers");
  if (!chosen) return;
  const needed = {
    ...essential,
    ...(draft.network.cni === "builtin" && { "node-ipam-controller": "nodeipam" }),
  };
  const off = Object.entries(needed).filter((names) => {
    // The first mention wins.
    const mention = chosen.find((item) => names.includes(item.replace(/^-/, "")));
    return mention === undefined ? !chosen.includes("*") : mention.startsWith("-");
  });
  if (off.length === 0) return;
  const fix = chosen.includes("*") ? "Leave those on." : 'Start the list with "*".';
  yield flags.problem(
    "controllers",
    `turns off what the cluster needs: ${off.map(([name]) => name).join(", ")}. ${fix}`,
  );
}

function* idleControllers(flags: FlagSection): Generator<Problem> {
  for (const { name } of flags.readable) {
    if (!workerCount.test(name) || !(flags.number(name) < 1)) continue;
    yield flags.problem(name, "leaves that controller without a worker. Use 1 or more.");
  }
  yield* flags.keepOn({
    "enable-garbage-collector": "the pods of a deleted workload would run on",
    "use-service-account-credentials": "the controllers would lack the rights to do their work",
  });
  yield* flags.limitTo({ "cidr-allocator-type": ["RangeAllocator"] });
}

function* signers(flags: FlagSection): Generator<Problem> {
  const general = ["cluster-signing-cert-file", "cluster-signing-key-file"];
  const specific = flags.written.find(
    ({ name }) => /^cluster-signing-.+-(cert|key)-file$/.test(name) && flags.has(name),
  );
  if (!specific || general.every((name) => flags.text(name) === "")) return;
  yield flags.problem(
    specific.name,
    `cannot stand beside ${general.join(" and ")}, which Keelson sets. Set both to "".`,
  );
}

/** A kubelet renews its lease this often, unless its own settings say otherwise. */
const heartbeatSeconds = 10;

function* nodeGrace(flags: FlagSection, draft: Draft): Generator<Problem> {
  if (!(flags.seconds("node-monitor-grace-period") <= heartbeatSeconds)) return;
  const { kubelet, nodes } = draft.written;
  const sections = [kubelet, ...Object.values(asMap(nodes)).map((node) => asMap(node).kubelet)];
  const fields = sections.flatMap((section) => Object.keys(mapAt(section, "config")));
  const isTuned =
    fields.some((field) => /^node(LeaseDurationSeconds|Status\w+Frequency)$/.test(field)) ||
    kubeletSections(draft).some((section) => section.has("node-status-update-frequency"));
  if (isTuned) return;
  yield flags.problem(
    "node-monitor-grace-period",
    `would take healthy nodes for dead, since a kubelet reports every ${heartbeatSeconds}s. Raise it, or lower nodeLeaseDurationSeconds in kubelet.config.`,
  );
}
