import type { types } from "@pulumi/kubernetes";

type Container = types.input.core.v1.Container;

interface Port {
  readonly name: string;
  readonly port: number;
  readonly protocol: "UDP" | "TCP";
}

/** What sets one provider's pods apart from the other's. */
export interface DnsServer {
  /** The name of its Deployment, its other objects, and the ConfigMap that publishes `config`. */
  readonly name: string;
  readonly rules: types.input.rbac.v1.PolicyRule[];
  /** The files that its pods read. */
  readonly config: Record<string, string>;
  readonly pod: Pick<types.input.core.v1.PodSpec, "containers" | "terminationGracePeriodSeconds">;
}

export const namespace = "kube-system";

/** Both providers use these, so that the Service can select both during a switch. */
export const serviceLabels = { "k8s-app": "kube-dns" };
export const ports = { dns: 53, metrics: 9153 } as const;
export const dnsPorts: Port[] = [
  { name: "dns", port: ports.dns, protocol: "UDP" },
  { name: "dns-tcp", port: ports.dns, protocol: "TCP" },
];
export const metricsPort: Port = { name: "metrics", port: ports.metrics, protocol: "TCP" };

export function containerPorts(...served: Port[]): Container["ports"] {
  return served.map(({ port, ...rest }) => ({ ...rest, containerPort: port }));
}

/**
 * How long a stopping pod goes on answering. Its readiness probe must fail well before that, since
 * kube-proxy keeps UDP flows on a stopping pod for as long as it is ready.
 */
export const drainSeconds = 10;

export function readinessProbe(path: string, port: number): Container["readinessProbe"] {
  return { httpGet: { path, port }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 3 };
}

export function livenessProbe(path: string, port: number): Container["livenessProbe"] {
  return {
    httpGet: { path, port },
    initialDelaySeconds: 60,
    timeoutSeconds: 5,
    failureThreshold: 5,
  };
}
