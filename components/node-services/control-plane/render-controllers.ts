import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import {
  commandLine,
  type Flags,
  hostVolume,
  type StaticPod,
  staticPodUnit,
} from "../../cluster/static-pod.ts";
import {
  imagesOf,
  itemsOf,
  type NodeSpec,
  podRanges,
  ports,
  serviceRanges,
  type Spec,
  type StaticPodSpec,
} from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { hasBootstrapTokens, sharedFlags } from "./shared-flags.ts";

const { pki } = paths;

export function renderControllerManager(spec: Spec, node: NodeSpec): UnitDefinition {
  const kubeconfig = `${paths.kubernetes}/controller-manager.conf`;
  const healthUrl = `https://${bindAddress(spec, node)}:${ports.controllerManager}/healthz`;
  const flags = {
    ...controllerFlags(spec, node, kubeconfig),
    ...rangeFlags(spec),
    // API servers refuse this flag from 1.33. Cloud routes are the cloud controller's work.
    "cloud-provider": spec.cloud.provider === "external" ? "external" : undefined,
    // During a rotation ca.crt is a bundle, which the signer refuses.
    "cluster-signing-cert-file": `${pki}/${spec.rotation.ca.stage === "retire" ? "ca" : "signing-ca"}.crt`,
    "cluster-signing-key-file": `${pki}/ca.key`,
    "root-ca-file": `${pki}/ca.crt`,
    "service-account-private-key-file": `${pki}/sa.key`,
    "use-service-account-credentials": true,
  };
  const pod: StaticPod = {
    name: "kube-controller-manager",
    image: imagesOf(spec).controllerManager,
    version: spec.kubernetesVersion,
    command: commandLine("kube-controller-manager", flags, withBootstrapSigner(spec)),
    ...podBasics(spec.controllerManager, kubeconfig, [hostVolume("pki", pki)]),
    livenessUrl: healthUrl,
    readinessUrl: healthUrl,
    restartedAt: restartRequest(spec, "controllerManager"),
  };
  return staticPodUnit(pod, { driver: "control-plane/controller-manager.sh" });
}

export function renderScheduler(spec: Spec, node: NodeSpec): UnitDefinition {
  const kubeconfig = `${paths.kubernetes}/scheduler.conf`;
  const url = `https://${bindAddress(spec, node)}:${ports.scheduler}`;
  // Single files, so that the scheduler sees none of the keys beside them.
  const authorities = ["ca", "front-proxy-ca"].map((name) =>
    hostVolume(name, `${pki}/${name}.crt`, { pathType: "File" }),
  );
  const pod: StaticPod = {
    name: "kube-scheduler",
    image: imagesOf(spec).scheduler,
    version: spec.kubernetesVersion,
    command: commandLine("kube-scheduler", controllerFlags(spec, node, kubeconfig), spec.scheduler),
    ...podBasics(spec.scheduler, kubeconfig, authorities),
    livenessUrl: `${url}/livez`,
    readinessUrl: `${url}/readyz`,
    restartedAt: restartRequest(spec, "scheduler"),
  };
  return staticPodUnit(pod, { driver: "control-plane/scheduler.sh" });
}

function restartRequest(
  { maintenance }: Spec,
  pod: "controllerManager" | "scheduler",
): string | undefined {
  return maintenance.restart[pod] ? maintenance.restartedAt : undefined;
}

function bindAddress({ metrics }: Spec, node: NodeSpec): string {
  return metrics.enabled ? node.address : "127.0.0.1";
}

function rangeFlags(spec: Spec): Flags {
  const { nodeMaskSize, ipv6 } = spec.network;
  return {
    "allocate-node-cidrs": true,
    "cluster-cidr": podRanges(spec).join(","),
    "service-cluster-ip-range": serviceRanges(spec).join(","),
    ...(ipv6
      ? { "node-cidr-mask-size-ipv4": nodeMaskSize, "node-cidr-mask-size-ipv6": ipv6.nodeMaskSize }
      : { "node-cidr-mask-size": nodeMaskSize }),
  };
}

/**
 * "*" leaves the signer out. The token cleaner stays off: API servers reject an expired token by
 * themselves, and each refresh would make Pulumi restore the Secret that the cleaner deleted.
 */
function withBootstrapSigner(spec: Spec): StaticPodSpec {
  const { controllerManager } = spec;
  if (!hasBootstrapTokens(spec)) return controllerManager;
  const { extraArgs } = controllerManager;
  const chosen = itemsOf(extraArgs.controllers ?? "*");
  const controllers = [...new Set([...chosen, "bootstrapsigner"])].join(",");
  return { ...controllerManager, extraArgs: { ...extraArgs, controllers } };
}

function controllerFlags(spec: Spec, node: NodeSpec, kubeconfig: string): Flags {
  return {
    ...sharedFlags(spec),
    "bind-address": bindAddress(spec, node),
    kubeconfig,
    "authentication-kubeconfig": kubeconfig,
    "authorization-kubeconfig": kubeconfig,
    "leader-elect": true,
  };
}

function podBasics(
  { requests, extraVolumes }: StaticPodSpec,
  kubeconfig: string,
  volumes: StaticPod["volumes"],
): Pick<StaticPod, "requests" | "volumes" | "graceSeconds"> {
  const ownConfig = hostVolume("kubeconfig", kubeconfig, { pathType: "File" });
  return { requests, volumes: [ownConfig, ...volumes, ...extraVolumes], graceSeconds: 30 };
}
