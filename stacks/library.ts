// The package's entry point. Whatever is exported here keeps working in later releases.
export { Cluster, type ClusterArgs, type ClusterNode } from "./cluster.ts";
export type { ResolvedSettings } from "./declare.ts";
export { resolveSettings } from "./settings.ts";
export type { ClusterSettings } from "./settings-type.ts";

export { ApiAccess, type ApiAccessArgs } from "../components/api/index.ts";
export { ControlPlane, type ControlPlaneArgs } from "../components/control-plane/index.ts";
export { Dns, type DnsArgs } from "../components/dns/index.ts";
export { Etcd, type EtcdArgs } from "../components/etcd/index.ts";
export { Hosts, type HostsArgs } from "../components/host/index.ts";
export { KubeProxy, type KubeProxyArgs } from "../components/kube-proxy/index.ts";
export { MetricsServer, type MetricsServerArgs } from "../components/metrics-server/index.ts";
export { PodNetwork, type PodNetworkArgs } from "../components/network/index.ts";
export { Nodes, type NodesArgs } from "../components/node/index.ts";
export { type CertificateOutput, Pki, type PkiArgs, subjects } from "../components/pki/index.ts";
export { Revocation, type RevocationArgs } from "../components/revocation/index.ts";
export { type NodeSpec, parseSpec, type Spec, SpecError } from "../components/spec/index.ts";
export { Vpa, type VpaArgs } from "../components/vpa/index.ts";
export type { ServingCertificate } from "../components/workload/index.ts";
