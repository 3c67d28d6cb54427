/** The names that role bindings refer to. */
export const subjects = {
  adminGroup: "keelson:cluster-admins",
  kubeletClient: "kube-apiserver-kubelet-client",
  podNetwork: "keelson:pod-network",
} as const;
