import type { JsonObject, Spec } from "../../spec/index.ts";
import { configFile, type Fragment } from "./fragment.ts";

export const auditFolder = "/var/log/kubernetes/audit";

/** Who did what, without bodies, which could hold secrets, and without the cluster's heartbeat. */
const defaultPolicy: JsonObject = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [
    { level: "None", nonResourceURLs: ["/livez*", "/readyz*", "/healthz*", "/version"] },
    {
      level: "None",
      verbs: ["get", "update"],
      resources: [{ group: "coordination.k8s.io", resources: ["leases"] }],
    },
    // Kubelets ask this for every scrape, and without its body it does not say about whom.
    {
      level: "None",
      userGroups: ["system:nodes"],
      resources: [{ group: "authorization.k8s.io", resources: ["subjectaccessreviews"] }],
    },
    { level: "Metadata" },
  ],
};

export function renderAudit({ audit }: Spec): Fragment {
  const file = configFile("audit-policy", audit.policy ?? defaultPolicy);
  const flags = {
    "audit-policy-file": file.path,
    "audit-log-path": `${auditFolder}/audit.log`,
    "audit-log-maxage": 30,
    "audit-log-maxbackup": 10,
    "audit-log-maxsize": 100,
  };
  return { flags, files: [file] };
}
