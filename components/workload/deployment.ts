import type { apps, types } from "@pulumi/kubernetes";
import { restartLabel, type Spec } from "../spec/index.ts";
import { trafficLabels } from "./network-policies.ts";
import { scheduling } from "./scheduling.ts";
import { metadataOf, selectorOf, tlsFolder, type Workload } from "./workload.ts";

const nobody = 65534;

export function renderDeployment(spec: Spec, workload: Workload): apps.v1.DeploymentArgs {
  const { name, replicas, endpoint } = workload;
  const metadata = metadataOf(workload);
  const selector = { matchLabels: selectorOf(workload) };
  return {
    metadata,
    spec: {
      replicas,
      selector,
      strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: {
        metadata: {
          labels: {
            ...metadata.labels,
            ...trafficLabels(workload),
            ...(workload.restartsOnRequest && restartLabel),
          },
          ...(endpoint && { annotations: { "checksum/secret": endpoint.tls.checksum } }),
        },
        spec: {
          serviceAccountName: name,
          priorityClassName: "system-cluster-critical",
          ...scheduling(spec, selector.matchLabels),
          securityContext: {
            runAsNonRoot: true,
            runAsUser: nobody,
            runAsGroup: nobody,
            fsGroup: nobody,
            seccompProfile: { type: "RuntimeDefault" },
          },
          containers: [{ ...container(workload), ...(endpoint && serving(endpoint.port)) }],
          ...(endpoint && {
            volumes: [{ name: "tls", secret: { secretName: name, defaultMode: 0o440 } }],
          }),
        },
      },
    },
  };
}

/** What a feature's trial.sh reads. The certificate is left out, so a renewal needs no trial. */
export function renderTrial(spec: Spec, workloads: readonly Workload[]): object {
  const entries = workloads.map(({ endpoint, ...rest }) => {
    const workload = {
      ...rest,
      ...(endpoint && { endpoint: { ...endpoint, tls: { ...endpoint.tls, checksum: "" } } }),
    };
    return [`deployment/${workload.name}`, renderDeployment(spec, workload).spec] as const;
  });
  return { workloads: Object.fromEntries(entries) };
}

/** A container's security context, with no capabilities but the given ones. */
export function restrictedContext(...capabilities: string[]): types.input.core.v1.SecurityContext {
  return {
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ["ALL"], ...(capabilities.length > 0 && { add: capabilities }) },
  };
}

function container(workload: Workload): types.input.core.v1.Container {
  const { name, image, flags, requests, health } = workload;
  const probe = (path: string): types.input.core.v1.Probe => ({
    httpGet: { scheme: health.scheme, port: health.port, path },
    timeoutSeconds: 5,
    failureThreshold: 5,
  });
  return {
    name,
    image,
    args: Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`),
    // No memory limit: use grows with the number of pods in the cluster.
    resources: { requests },
    securityContext: restrictedContext(),
    readinessProbe: { ...probe(health.readyPath), periodSeconds: 3 },
    livenessProbe: { ...probe(health.livePath), initialDelaySeconds: 30 },
  };
}

function serving(port: number): Partial<types.input.core.v1.Container> {
  return {
    ports: [{ name: "https", containerPort: port, protocol: "TCP" }],
    // A health port may answer before this one listens.
    startupProbe: { tcpSocket: { port }, periodSeconds: 2, failureThreshold: 150 },
    // Serves on until every kube-proxy has dropped the pod.
    lifecycle: { preStop: { sleep: { seconds: 3 } } },
    volumeMounts: [{ name: "tls", mountPath: tlsFolder, readOnly: true }],
  };
}
