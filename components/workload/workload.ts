import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";

export const namespace = "kube-system";
export const featureLabel = "keelson.io/feature";

export const tlsFolder = "/etc/tls";
export const tlsFiles = {
  authority: `${tlsFolder}/ca.crt`,
  certificate: `${tlsFolder}/tls.crt`,
  privateKey: `${tlsFolder}/tls.key`,
} as const;

/** A serving certificate, in the forms that API objects take. */
export interface Tls {
  readonly caBundle: Input<string>;
  readonly secretData: Input<Record<string, Input<string>>>;
  readonly checksum: Input<string>;
}

export type Rule = types.input.rbac.v1.PolicyRule;

export type Traffic = "to-dns" | "to-api-server" | "to-kubelets" | "from-api-server";

/** A program that runs as a Deployment in kube-system, under its own ServiceAccount. */
export interface Workload {
  readonly name: string;
  /** Shared by the workloads that come and go together. */
  readonly feature: string;
  readonly image: string;
  readonly flags: Readonly<Record<string, string | number | boolean>>;
  readonly replicas: number;
  /** Whether `maintenance.restartedAt` restarts its pods. */
  readonly restartsOnRequest?: boolean;
  readonly requests: { readonly cpu: string; readonly memory: string };
  readonly health: {
    readonly scheme: "HTTP" | "HTTPS";
    readonly port: number;
    readonly livePath: string;
    readonly readyPath: string;
  };
  readonly clusterRules: readonly Rule[];
  /** Its permissions in kube-system only. */
  readonly namespaceRules: readonly Rule[];
  /** The traffic that it needs beyond DNS, the API server, and the API servers' calls to `endpoint`. */
  readonly extraTraffic?: readonly Traffic[];
  /** The Service through which API servers call it, and the container's port behind that. */
  readonly endpoint?: { readonly service: string; readonly port: number; readonly tls: Tls };
}

export const servicePort = 443;

export function selectorOf({ name }: Workload): Record<string, string> {
  return { "app.kubernetes.io/name": name };
}

export function metadataOf(workload: Workload): {
  name: string;
  namespace: string;
  labels: Record<string, string>;
} {
  const { name, feature } = workload;
  return { name, namespace, labels: { ...selectorOf(workload), [featureLabel]: feature } };
}

export function allow(group: string, resources: string[], verbs: string[]): Rule {
  return { apiGroups: [group], resources, verbs };
}

export const read = ["get", "list", "watch"];
