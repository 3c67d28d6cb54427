import type { apps, types } from "@pulumi/kubernetes";
import { restartLabel, type Spec } from "../../spec/index.ts";
import { configVolume } from "../../workload/config-volume.ts";
import { scheduling } from "../../workload/scheduling.ts";
import { type DnsServer, namespace, serviceLabels } from "./server.ts";

export function labelsOf({ name }: DnsServer): Record<string, string> {
  return { ...serviceLabels, "app.kubernetes.io/name": name };
}

export function renderDeployment(spec: Spec, server: DnsServer): apps.v1.DeploymentArgs {
  const { name } = server;
  const labels = labelsOf(server);
  return {
    metadata: { name, namespace, labels },
    spec: {
      replicas: spec.dns.replicas,
      selector: { matchLabels: labels },
      strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: podTemplate(spec, server),
    },
  };
}

export function podTemplate(
  spec: Spec,
  server: DnsServer,
): { metadata: types.input.meta.v1.ObjectMeta; spec: types.input.core.v1.PodSpec } {
  const { name } = server;
  const labels = labelsOf(server);
  const { annotations, volume } = configVolume(server.config);
  return {
    metadata: {
      labels: { ...labels, ...(spec.maintenance.restart.dns && restartLabel) },
      annotations,
    },
    spec: {
      serviceAccountName: name,
      priorityClassName: "system-cluster-critical",
      // The host's resolvers: the cluster's would be this pod itself.
      dnsPolicy: "Default",
      shareProcessNamespace: true,
      ...scheduling(spec, labels),
      securityContext: {
        runAsNonRoot: true,
        runAsUser: 65532,
        runAsGroup: 65532,
        seccompProfile: { type: "RuntimeDefault" },
      },
      ...server.pod,
      volumes: [volume],
    },
  };
}
