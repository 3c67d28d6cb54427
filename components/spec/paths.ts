/** Where things live on a host. Outside Keelson's own folder these are kubeadm's paths. */
export const paths = {
  keelson: "/var/lib/keelson",
  scripts: "/var/lib/keelson/bin",
  kubernetes: "/etc/kubernetes",
  manifests: "/etc/kubernetes/manifests",
  pki: "/etc/kubernetes/pki",
  etcdPki: "/etc/kubernetes/pki/etcd",
  apiServerConfig: "/etc/kubernetes/apiserver",
  systemdUnits: "/etc/systemd/system",
} as const;
