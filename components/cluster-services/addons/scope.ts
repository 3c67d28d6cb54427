import { isMap } from "../../spec/index.ts";
import { type ApiObject, groupKindOf, withoutNamespace } from "../../workload/api-object.ts";

/** By group, since a custom kind may share its name with one of these. */
const clusterScoped = {
  core: ["Namespace", "Node", "PersistentVolume"],
  "admissionregistration.k8s.io": [
    ...["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"],
    ...["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"],
    ...["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
  ],
  "apiextensions.k8s.io": ["CustomResourceDefinition"],
  "apiregistration.k8s.io": ["APIService"],
  "certificates.k8s.io": ["CertificateSigningRequest", "ClusterTrustBundle"],
  "flowcontrol.apiserver.k8s.io": ["FlowSchema", "PriorityLevelConfiguration"],
  "networking.k8s.io": ["IngressClass", "IPAddress", "ServiceCIDR"],
  "node.k8s.io": ["RuntimeClass"],
  "rbac.authorization.k8s.io": ["ClusterRole", "ClusterRoleBinding"],
  "resource.k8s.io": ["DeviceClass", "DeviceTaintRule", "ResourceSlice"],
  "scheduling.k8s.io": ["PriorityClass"],
  "storage.k8s.io": [
    "CSIDriver",
    "CSINode",
    "StorageClass",
    "VolumeAttachment",
    "VolumeAttributesClass",
  ],
};

/** As `kubectl apply --namespace` does. The provider puts the rest in `default` by itself. */
export function placedIn(namespace: string, object: ApiObject): ApiObject {
  if (namespace === "default" || object.metadata.namespace) return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/**
 * The API ignores the namespace of a cluster-scoped object. In a resource's name it would make two
 * resources of one object, and deleting the old one would delete the object.
 */
export function strayNamespaceRemover(all: readonly ApiObject[]): (object: ApiObject) => ApiObject {
  const kinds = new Set([
    ...Object.entries(clusterScoped).flatMap(([group, list]) =>
      list.map((kind) => `${group}/${kind}`),
    ),
    ...all.flatMap(clusterKindDefinedBy),
  ]);
  return (object) => (kinds.has(groupKindOf(object)) ? withoutNamespace(object) : object);
}

function clusterKindDefinedBy({ kind, spec }: ApiObject): string[] {
  if (kind !== "CustomResourceDefinition" || !isMap(spec) || spec.scope !== "Cluster") return [];
  const { group, names } = spec;
  const defined = isMap(names) ? names.kind : undefined;
  return typeof group === "string" && typeof defined === "string" ? [`${group}/${defined}`] : [];
}
