import { imagesOf, type Spec } from "../../spec/index.ts";
import { allow, read, type Rule, type Tls, tlsFiles } from "../../workload/workload.ts";
import type { Workload } from "../../workload/workload.ts";
import { autoscalers, checkpoints, feature, group } from "./names.ts";
import { systemNamespaces, webhookService } from "./names.ts";

const sharedFlags = { "ignored-vpa-object-namespaces": systemNamespaces.join(",") };

/** Each program finds the pods of an autoscaler's target, which may be of any scalable kind. */
const sharedRules = [
  allow(group, [autoscalers], read),
  allow("", ["limitranges", "replicationcontrollers"], read),
  allow("apps", ["daemonsets", "deployments", "replicasets", "statefulsets"], read),
  allow("batch", ["cronjobs", "jobs"], read),
  allow("*", ["*/scale"], ["get"]),
];

/** The updater evicts only while the admission controller renews this lease. */
const heartbeat = "vpa-admission-controller";

const leases = (verbs: string[]): Rule => allow("coordination.k8s.io", ["leases"], verbs);

// RBAC cannot limit `create` to a name.
const holdLease = (name: string): Rule[] => [
  leases(["create"]),
  { ...leases(["get", "update"]), resourceNames: [name] },
];

const healthOn = (port: number): Workload["health"] => ({
  scheme: "HTTP",
  port,
  livePath: "/health-check",
  readyPath: "/health-check",
});

/** A leader exits when the API is down for ten seconds, so a single replica holds no election. */
const election = (lease: string, replicas: number): Workload["flags"] => ({
  "leader-elect": replicas > 1,
  "leader-elect-resource-name": lease,
});

export function recommender(spec: Spec): Workload {
  const { vpa } = spec;
  const name = "vpa-recommender";
  return {
    name,
    feature,
    image: imagesOf(spec).vpaRecommender,
    flags: {
      ...sharedFlags,
      ...election(name, vpa.replicas.recommender),
      "recommender-interval": vpa.recommenderInterval,
      "recommendation-margin-fraction": vpa.recommendationMarginFraction,
      "pod-recommendation-min-cpu-millicores": vpa.minCpuMillicores,
      // Despite its name, the flag counts mebibytes.
      "pod-recommendation-min-memory-mb": vpa.minMemoryMebibytes,
    },
    replicas: vpa.replicas.recommender,
    requests: { cpu: "50m", memory: "200Mi" },
    health: healthOn(8942),
    clusterRules: [
      ...sharedRules,
      // Events tell the recommender of pods that were evicted for their use of memory.
      allow("", ["events", "pods"], read),
      allow("", ["namespaces"], ["list"]),
      allow("metrics.k8s.io", ["pods"], ["get", "list"]),
      allow(group, [`${autoscalers}/status`], ["patch"]),
      allow(group, [checkpoints], [...read, "create", "patch", "delete"]),
    ],
    namespaceRules: holdLease(name),
  };
}

export function updater(spec: Spec): Workload {
  const { vpa } = spec;
  const name = "vpa-updater";
  return {
    name,
    feature,
    image: imagesOf(spec).vpaUpdater,
    flags: {
      ...sharedFlags,
      ...election(name, vpa.replicas.updater),
      "updater-interval": vpa.updaterInterval,
      "evict-after-oom-threshold": vpa.evictAfterOOMThreshold,
      "eviction-rate-burst": vpa.evictionRateBurst,
      "eviction-rate-limit": vpa.evictionRateLimit,
      "eviction-tolerance": vpa.evictionTolerance,
      "min-replicas": vpa.minReplicas,
    },
    replicas: vpa.replicas.updater,
    requests: { cpu: "25m", memory: "100Mi" },
    health: healthOn(8943),
    clusterRules: [
      ...sharedRules,
      // A resize in place also annotates the pod.
      allow("", ["pods"], [...read, "patch"]),
      allow("", ["pods/resize"], ["patch"]),
      allow("", ["pods/eviction"], ["create"]),
      allow("", ["events"], ["create", "patch"]),
    ],
    namespaceRules: [...holdLease(name), { ...leases(["get"]), resourceNames: [heartbeat] }],
  };
}

export function admissionController(spec: Spec, tls: Tls): Workload {
  const port = 8000;
  return {
    name: "vpa-admission-controller",
    feature,
    image: imagesOf(spec).vpaAdmissionController,
    flags: {
      ...sharedFlags,
      // The webhook that it would register itself has a 30-second timeout, and outlives the program.
      "register-webhook": false,
      port,
      "tls-cert-file": tlsFiles.certificate,
      "tls-private-key": tlsFiles.privateKey,
    },
    replicas: spec.vpa.replicas.admissionController,
    requests: { cpu: "25m", memory: "100Mi" },
    health: healthOn(8944),
    clusterRules: sharedRules,
    namespaceRules: holdLease(heartbeat),
    endpoint: { service: webhookService, port, tls },
  };
}
