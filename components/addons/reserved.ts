import { quote, type Spec } from "../spec/index.ts";
import { type KubernetesObject, qualifiedName } from "./manifest.ts";

/** So that a ServiceMonitor, say, may be named after what it watches. */
const workloadKinds =
  "(ConfigMap|Secret|Service|ServiceAccount|Role|RoleBinding|Deployment|DaemonSet|PodDisruptionBudget)";

const workload = (name: string): string => `${workloadKinds} kube-system/${name}`;
const policies = (feature: string): string => `NetworkPolicy kube-system/${feature}-(from|to)-.*`;

/** Patterns for "KIND NAME". test/graph/addons.test.ts compares them with what features declare. */
function reservedIn(spec: Spec): string[] {
  const when = (isOn: boolean, ...patterns: string[]): string[] => (isOn ? patterns : []);
  const { kubeProxy, metricsServer, vpa, metrics, bootstrapTokens, containerd } = spec;
  return [
    "\\w+ (.*/)?keelson:.*",
    "ConfigMap kube-system/keelson-(objects|nodes)",
    "Secret kube-system/keelson\\.chart\\..*",
    workload("(kube-dns|coredns)"),
    ...when(kubeProxy.enabled, workload("kube-proxy")),
    ...when(
      metricsServer.enabled,
      workload("metrics-server"),
      policies("metrics-server"),
      "APIService v1beta1\\.metrics\\.k8s\\.io",
    ),
    ...when(
      vpa.enabled,
      workload("vpa-.*"),
      policies("vpa"),
      "MutatingWebhookConfiguration vpa-webhook-config",
    ),
    ...when(
      vpa.enabled || vpa.removeCrds,
      "CustomResourceDefinition verticalpodautoscaler(checkpoint)?s\\.autoscaling\\.k8s\\.io",
    ),
    ...when(
      metrics.enabled,
      "Service kube-system/(etcd|kube-(apiserver|controller-manager|scheduler))-metrics",
    ),
    ...when(Object.keys(bootstrapTokens).length > 0, "ConfigMap kube-public/cluster-info"),
    ...Object.keys(containerd.runtimes).map((name) => `RuntimeClass ${name}`),
  ];
}

/** An add-on and Keelson would overwrite each other in such an object. */
export function isReserved(object: KubernetesObject, spec: Spec): boolean {
  return new RegExp(`^(${reservedIn(spec).join("|")})$`).test(
    `${object.kind} ${qualifiedName(object)}`,
  );
}

export const reservedFault = (object: KubernetesObject): string =>
  `holds ${object.kind} ${quote(qualifiedName(object))}, a name that Keelson uses. Rename or remove it, or turn the built-in feature off; see docs/addons.md.`;
