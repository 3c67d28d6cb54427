import { subjects } from "../cluster/subjects.ts";
import { addressesOf, apiServiceAddress, type NodeSpec, type Spec } from "../spec/index.ts";

/** The authorities, with their common names. */
export const authorities = {
  cluster: "kubernetes",
  etcd: "etcd-ca",
  "front-proxy": "front-proxy-ca",
} as const;
export type AuthorityName = keyof typeof authorities;

/** Two generations are trusted at once, and verifiers find an issuer by its name. */
export function commonNameOf(name: AuthorityName, generation: number): string {
  return generation === 1 ? authorities[name] : `${authorities[name]}-g${generation}`;
}

/** The bare key pairs, with their keys under `rotation`. */
export const keyPairs = {
  "service-account": "serviceAccountKey",
  encryption: "encryptionKey",
} as const;
export type KeyPairName = keyof typeof keyPairs;

export interface CertificateEntry {
  readonly authority: AuthorityName;
  /** To Kubernetes, the user. */
  readonly commonName: string;
  readonly group?: string;
  /** DNS names and IP addresses. */
  readonly hosts?: readonly string[];
  /** Services, as NAME.NAMESPACE; each gives all the names by which pods know it. */
  readonly services?: readonly string[];
  readonly usages: readonly ("client_auth" | "server_auth")[];
  /** If not the stack's `leafValidity`. */
  readonly validityHours?: number;
}

function client(authority: AuthorityName, commonName: string, group?: string): CertificateEntry {
  return { authority, commonName, group, usages: ["client_auth"] };
}

export const clusterCertificates = {
  admin: client("cluster", "kubernetes-admin", subjects.adminGroup),
  // The deployer bypasses RBAC to create the first bindings, and never leaves the state.
  deployer: client("cluster", "keelson:deployer", "system:masters"),
  "controller-manager": client("cluster", "system:kube-controller-manager"),
  scheduler: client("cluster", "system:kube-scheduler"),
  "apiserver-kubelet-client": client("cluster", subjects.kubeletClient),
  "apiserver-etcd-client": client("etcd", "kube-apiserver-etcd-client"),
  "etcd-healthcheck-client": client("etcd", "kube-etcd-healthcheck-client"),
  "front-proxy-client": client("front-proxy", "front-proxy-client"),
} as const;
export type ClusterCertificateName = keyof typeof clusterCertificates;

function server(service: string): CertificateEntry {
  const commonName = `${service}.svc`;
  return { authority: "cluster", commonName, services: [service], usages: ["server_auth"] };
}

/** For the Services that API servers call. Each is issued only while its feature is enabled. */
export const serviceCertificates = {
  "metrics-server": server("metrics-server.kube-system"),
  "vpa-webhook": server("vpa-webhook.kube-system"),
} as const;
export type ServiceCertificateName = keyof typeof serviceCertificates;

export function enabledServices({ metricsServer, vpa }: Spec): ServiceCertificateName[] {
  return [
    ...(metricsServer.enabled ? (["metrics-server"] as const) : []),
    ...(vpa.enabled ? (["vpa-webhook"] as const) : []),
  ];
}

const serverAndClient = ["server_auth", "client_auth"] as const;

export const nodeCertificates = {
  // No DNS name: a node called "kubernetes" could otherwise pose as the API server.
  kubelet: (_: Spec, node: NodeSpec): CertificateEntry => ({
    authority: "cluster",
    commonName: `system:node:${node.name}`,
    group: "system:nodes",
    hosts: addressesOf(node),
    usages: serverAndClient,
  }),
  etcd: (_: Spec, { name, address }: NodeSpec): CertificateEntry => ({
    authority: "etcd",
    commonName: name,
    hosts: [name, address, "localhost", "127.0.0.1"],
    usages: serverAndClient,
  }),
  apiserver: (spec: Spec, node: NodeSpec): CertificateEntry => ({
    authority: "cluster",
    commonName: "kube-apiserver",
    hosts: [
      ...[node.name, ...addressesOf(node), node.ssh.host],
      // Each node's balancer listens on loopback.
      ...["localhost", "127.0.0.1", apiServiceAddress(spec)],
      ...(spec.api.endpoint ? [spec.api.endpoint.host] : []),
      ...(spec.api.floatingAddress ? [spec.api.floatingAddress] : []),
      ...spec.api.extraSans,
    ],
    services: ["kubernetes.default"],
    usages: ["server_auth"],
  }),
} as const;
export type NodeCertificateName = keyof typeof nodeCertificates;

/** Sorted and unique, since any change to the list reissues the certificate. */
export function namesOf({ hosts = [], services = [] }: CertificateEntry, spec: Spec): string[] {
  const serviceNames = services.flatMap((service) => [
    service.replace(/\..*/, ""),
    service,
    `${service}.svc`,
    `${service}.svc.${spec.network.clusterDomain}`,
  ]);
  return [...new Set([...hosts, ...serviceNames])].sort();
}
