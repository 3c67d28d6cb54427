import type { rbac, types } from "@pulumi/kubernetes";

export const rbacGroup = "rbac.authorization.k8s.io";

export function roleRef(kind: "Role" | "ClusterRole", name: string): types.input.rbac.v1.RoleRef {
  return { apiGroup: rbacGroup, kind, name };
}

/** Grants the role that has the same metadata: a Role if that has a namespace, and else a ClusterRole. */
export function bindingOf(
  metadata: { name: string; namespace?: string },
  subjects: types.input.rbac.v1.Subject[],
): Omit<rbac.v1.RoleBindingArgs, "kind"> {
  const kind = metadata.namespace === undefined ? "ClusterRole" : "Role";
  return { metadata, roleRef: roleRef(kind, metadata.name), subjects };
}

/** Grants a ClusterRole to a User or a Group. */
export function clusterRoleBinding(
  name: string,
  role: string,
  kind: string,
  subject: string,
): rbac.v1.ClusterRoleBindingArgs {
  return {
    metadata: { name: `keelson:${name}` },
    roleRef: roleRef("ClusterRole", role),
    subjects: [{ apiGroup: rbacGroup, kind, name: subject }],
  };
}
