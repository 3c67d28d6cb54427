import type { apiregistration, rbac } from "@pulumi/kubernetes";
import { imagesOf, type Spec } from "../../spec/index.ts";
import { allow, featureLabel, namespace, read, servicePort } from "../../workload/workload.ts";
import { type Tls, tlsFiles, type Workload } from "../../workload/workload.ts";

export interface MetricsServerObjects {
  workload: Workload;
  /** Adds the metrics to the built-in roles, for `kubectl top`. */
  readerRole: rbac.v1.ClusterRoleArgs;
  apiService: apiregistration.v1.APIServiceArgs;
}

export const feature = "metrics-server";
const name = feature;
const labels = { [featureLabel]: feature };
const port = 10250;
const api = { group: "metrics.k8s.io", version: "v1beta1" };

export function renderMetricsServer(spec: Spec, tls: Tls): MetricsServerObjects {
  return {
    workload: workload(spec, tls),
    readerRole: {
      metadata: {
        name: "keelson:metrics-reader",
        // What `view` gets, `edit` and `admin` get too.
        labels: { ...labels, "rbac.authorization.k8s.io/aggregate-to-view": "true" },
      },
      rules: [allow(api.group, ["nodes", "pods"], read)],
    },
    apiService: {
      metadata: {
        name: `${api.version}.${api.group}`,
        labels,
        annotations: { "pulumi.com/waitFor": "condition=Available" },
      },
      spec: {
        ...api,
        service: { name, namespace, port: servicePort },
        caBundle: tls.caBundle,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    },
  };
}

function workload(spec: Spec, tls: Tls): Workload {
  return {
    name,
    feature,
    image: imagesOf(spec).metricsServer,
    flags: {
      "secure-port": port,
      "tls-cert-file": tlsFiles.certificate,
      "tls-private-key-file": tlsFiles.privateKey,
      "kubelet-certificate-authority": tlsFiles.authority,
      // A kubelet's certificate names its address and nothing else.
      "kubelet-preferred-address-types": "InternalIP",
      "metric-resolution": "15s",
      profiling: false,
    },
    replicas: 1,
    requests: { cpu: "50m", memory: "100Mi" },
    health: { scheme: "HTTPS", port, livePath: "/livez", readyPath: "/readyz" },
    clusterRules: [
      allow("", ["nodes", "pods"], read),
      allow("", ["nodes/metrics"], ["get"]),
      // metrics-server delegates authentication and authorization to the API server.
      allow("authentication.k8s.io", ["tokenreviews"], ["create"]),
      allow("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
    ],
    namespaceRules: [
      // The front proxy's authority is published there.
      { ...allow("", ["configmaps"], read), resourceNames: ["extension-apiserver-authentication"] },
    ],
    extraTraffic: ["to-kubelets"],
    endpoint: { service: name, port, tls },
  };
}
