/** Settings that Keelson depends on, each with what to do instead of overriding it. */
export type Managed = Readonly<Record<string, string>>;

const use = (key: string): string => `Set ${key} instead.`;

function fixed(reason: string, ...names: string[]): Managed {
  return Object.fromEntries(names.map((name) => [name, `Remove it: ${reason}.`]));
}

function replacedBy(key: string, ...names: string[]): Managed {
  return Object.fromEntries(names.map((name) => [name, use(key)]));
}

const credentials = (...names: string[]): Managed =>
  fixed("Keelson issues the credentials and decides where they live", ...names);
const probed = (...names: string[]): Managed =>
  fixed("health checks and other components expect the standard address and port", ...names);
const fileFormat = fixed("Keelson writes one format of this file", "apiVersion", "kind");

export const managedFlags = {
  apiServer: {
    "advertise-address": use("nodes.NAME.address"),
    "authorization-config": use("authorization.webhook"),
    "bind-address": use("api.listen"),
    "feature-gates": use("featureGates"),
    "service-cluster-ip-range": use("network.serviceCidr"),
    "etcd-servers": "Remove it: etcd runs on the nodes whose role is control-plane.",
    ...probed("secure-port"),
    ...fixed(
      "Keelson's authentication file limits anonymous access to the health paths",
      "anonymous-auth",
      "authentication-config",
    ),
    ...replacedBy(
      "authentication.oidc",
      "oidc-ca-file",
      "oidc-client-id",
      "oidc-groups-claim",
      "oidc-groups-prefix",
      "oidc-issuer-url",
      "oidc-required-claim",
      "oidc-signing-algs",
      "oidc-username-claim",
      "oidc-username-prefix",
    ),
    "cloud-provider": use("cloud.provider"),
    ...fixed("stored Secrets are readable only with Keelson's key", "encryption-provider-config"),
    ...credentials(
      "client-ca-file",
      "etcd-cafile",
      "etcd-certfile",
      "etcd-keyfile",
      "kubelet-client-certificate",
      "kubelet-client-key",
      "service-account-key-file",
      "service-account-signing-key-file",
      "tls-cert-file",
      "tls-private-key-file",
    ),
  },
  controllerManager: {
    "bind-address": use("metrics.enabled"),
    "cloud-provider": use("cloud.provider"),
    "cluster-cidr": use("network.podCidr"),
    "feature-gates": use("featureGates"),
    "node-cidr-mask-size": use("network.nodeMaskSize"),
    "node-cidr-mask-size-ipv4": use("network.nodeMaskSize"),
    "node-cidr-mask-size-ipv6": use("network.ipv6.nodeMaskSize"),
    "service-cluster-ip-range": use("network.serviceCidr"),
    ...fixed("the pod network needs a range for each node", "allocate-node-cidrs"),
    ...probed("secure-port"),
    ...credentials("kubeconfig", "root-ca-file", "service-account-private-key-file"),
  },
  scheduler: {
    "bind-address": use("metrics.enabled"),
    "feature-gates": use("featureGates"),
    ...probed("secure-port"),
    ...credentials("kubeconfig"),
  },
  etcd: {
    name: "Remove it: each member takes its name from its key in nodes.",
    "advertise-client-urls": use("nodes.NAME.address"),
    "initial-advertise-peer-urls": use("nodes.NAME.address"),
    "listen-client-urls": use("nodes.NAME.address"),
    "listen-peer-urls": use("nodes.NAME.address"),
    ...probed("listen-metrics-urls", "listen-client-http-urls"),
    ...fixed("the data lives in /var/lib/etcd; mount a disk there", "data-dir", "wal-dir"),
    ...fixed("etcd would ignore every other flag", "config-file"),
    ...fixed(
      "the members are the nodes whose role is control-plane",
      "discovery-srv",
      "force-new-cluster",
      "initial-cluster",
      "initial-cluster-state",
      "initial-cluster-token",
    ),
    ...fixed("Keelson lists the certificates that it revokes", "client-crl-file", "peer-crl-file"),
    ...credentials(
      "cert-file",
      "key-file",
      "peer-cert-file",
      "peer-key-file",
      "peer-trusted-ca-file",
      "trusted-ca-file",
    ),
  },
  kubelet: {
    address: use("nodes.NAME.address"),
    "cloud-provider": use("cloud.provider"),
    "cluster-dns": use("network.serviceCidr, or dns.upstreamNameservers,"),
    "cluster-domain": use("network.clusterDomain"),
    config: use("kubelet.config"),
    "config-dir": use("kubelet.config"),
    "feature-gates": use("featureGates"),
    "hostname-override": "Remove it: each node takes its name from its key in nodes.",
    "node-ip": use("nodes.NAME.address"),
    "node-labels": use("nodes.NAME.labels"),
    "register-with-taints": use("nodes.NAME.taints"),
    ...fixed("Keelson's own pods and files are there", "pod-manifest-path", "root-dir"),
    ...fixed("Keelson installs containerd and talks to it", "container-runtime-endpoint"),
    ...probed("healthz-port", "port"),
    ...credentials("bootstrap-kubeconfig", "kubeconfig", "tls-cert-file", "tls-private-key-file"),
  },
} satisfies Record<string, Managed>;

/** A dot in a name steps into a nested map. */
export const managedConfig = {
  kubelet: {
    address: use("nodes.NAME.address"),
    clusterDNS: managedFlags.kubelet["cluster-dns"],
    clusterDomain: use("network.clusterDomain"),
    registerWithTaints: use("nodes.NAME.taints"),
    ...fixed("Keelson's own pods are in /etc/kubernetes/manifests", "staticPodPath"),
    ...fixed("Keelson installs containerd and talks to it", "containerRuntimeEndpoint"),
    ...probed("healthzPort", "port"),
    ...credentials("tlsCertFile", "tlsPrivateKeyFile"),
    ...fileFormat,
  },
  kubeProxy: {
    clusterCIDR: use("network.podCidr"),
    mode: use("kubeProxy.mode"),
    hostnameOverride: "Remove it: each node takes its name from its key in nodes.",
    ...credentials("clientConnection.kubeconfig"),
    ...fileFormat,
  },
  containerd: {
    version: "Remove it: the file's format is version 3. For the release, set versions.containerd.",
    ...fixed("the kubelet and crictl expect the standard socket", "grpc.address"),
  },
} satisfies Record<string, Managed>;

/** Where each pod has a volume of Keelson's. A second mount there would make the pod invalid. */
export const managedMounts = {
  apiServer: ["/etc/kubernetes/pki", "/etc/kubernetes/apiserver", "/var/log/kubernetes/audit"],
  controllerManager: ["/etc/kubernetes/pki", "/etc/kubernetes/controller-manager.conf"],
  scheduler: [
    "/etc/kubernetes/pki/ca.crt",
    "/etc/kubernetes/pki/front-proxy-ca.crt",
    "/etc/kubernetes/scheduler.conf",
  ],
  etcd: ["/etc/kubernetes/pki/etcd", "/var/lib/etcd"],
};

export function explainManaged(managed: Managed, name: string): string | undefined {
  const remedy = Object.hasOwn(managed, name) ? managed[name] : undefined;
  return remedy && `is managed by Keelson. ${remedy}`;
}
