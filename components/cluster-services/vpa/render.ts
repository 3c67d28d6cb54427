import type { admissionregistration, apiextensions } from "@pulumi/kubernetes";
import type { Spec } from "../../spec/index.ts";
import { namespace, servicePort, type Tls, type Workload } from "../../workload/workload.ts";
import { crds } from "./crds.ts";
import { autoscalers, group, labels, systemNamespaces, webhookService } from "./names.ts";
import { admissionController, recommender, updater } from "./programs.ts";

export interface VpaObjects {
  crds: Record<string, apiextensions.v1.CustomResourceDefinitionArgs>;
  workloads: Workload[];
  webhook: admissionregistration.v1.MutatingWebhookConfigurationArgs;
}

export function renderVpa(spec: Spec, tls: Tls): VpaObjects {
  return {
    crds,
    workloads: [recommender(spec), updater(spec), admissionController(spec, tls)].map(
      (workload) => ({ ...workload, restartsOnRequest: spec.maintenance.restart.vpa }),
    ),
    webhook: webhook(tls),
  };
}

function webhook({ caBundle }: Tls): VpaObjects["webhook"] {
  const apiVersions = ["v1"];
  return {
    metadata: { name: "vpa-webhook-config", labels },
    webhooks: [
      {
        name: "vpa.k8s.io",
        clientConfig: { service: { name: webhookService, namespace, port: servicePort }, caBundle },
        rules: [
          { apiGroups: [""], apiVersions, resources: ["pods"], operations: ["CREATE"] },
          {
            apiGroups: [group],
            apiVersions,
            resources: [autoscalers],
            operations: ["CREATE", "UPDATE"],
          },
        ],
        namespaceSelector: {
          matchExpressions: [
            { key: "kubernetes.io/metadata.name", operator: "NotIn", values: systemNamespaces },
          ],
        },
        // Failing open helps only if the webhook is given up before the caller gives up.
        failurePolicy: "Ignore",
        timeoutSeconds: 5,
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
      },
    ],
  };
}
