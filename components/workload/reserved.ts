// Patterns for features' `reservedObjects`. test/graph/addons.test.ts compares them with what is declared.

/** So that a ServiceMonitor, say, may be named after what it watches. */
const kinds =
  "(ConfigMap|Secret|Service|ServiceAccount|Role|RoleBinding|Deployment|DaemonSet|PodDisruptionBudget)";

export const reservedWorkload = (name: string): string => `${kinds} kube-system/${name}`;

export const reservedPolicies = (feature: string): string =>
  `NetworkPolicy kube-system/${feature}-(from|to)-.*`;
