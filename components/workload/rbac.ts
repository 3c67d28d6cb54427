import type { rbac, types } from "@pulumi/kubernetes";

export const rbacGroup = "rbac.authorization.k8s.io";

export function roleRef(kind: "Role" | "ClusterRole", name: string): types.input.rbac.v1.RoleRef {
  return { apiGroup: rbacGroup, kind, name };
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
