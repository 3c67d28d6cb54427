import type { Spec } from "../../spec/index.ts";
import { configFile, type Fragment, nothing } from "./fragment.ts";

export function renderPodSecurity({ podSecurity }: Spec): Fragment {
  const { version, exemptNamespaces, ...levels } = podSecurity;
  if (Object.values(levels).every((level) => level === "privileged")) return nothing;
  const versions = Object.keys(levels).map((mode) => [`${mode}-version`, version] as const);
  const configuration = {
    apiVersion: "pod-security.admission.config.k8s.io/v1",
    kind: "PodSecurityConfiguration",
    defaults: { ...levels, ...Object.fromEntries(versions) },
    exemptions: { namespaces: exemptNamespaces },
  };
  const file = configFile("admission", {
    apiVersion: "apiserver.config.k8s.io/v1",
    kind: "AdmissionConfiguration",
    plugins: [{ name: "PodSecurity", configuration }],
  });
  return { flags: { "admission-control-config-file": file.path }, files: [file] };
}
