// The package's entry point. Whatever is exported here keeps working in later releases.
export { Cluster, type ClusterArgs, type ClusterNode } from "./cluster.ts";
export type { ResolvedSettings } from "./declare.ts";
export { resolveSettings } from "./settings.ts";
export type { ClusterSettings } from "./settings-type.ts";

export { ApiAccess, type ApiAccessArgs } from "../components/api/index.ts";
export { subjects } from "../components/cluster/subjects.ts";
export {
  ControlPlane,
  type ControlPlaneArgs,
} from "../components/node-services/control-plane/index.ts";
export { Dns, type DnsArgs } from "../components/cluster-services/dns/index.ts";
export { Etcd, type EtcdArgs } from "../components/node-services/etcd/index.ts";
export { Hosts, type HostsArgs } from "./hosts.ts";
export { KubeProxy, type KubeProxyArgs } from "../components/cluster-services/kube-proxy/index.ts";
export {
  MetricsServer,
  type MetricsServerArgs,
} from "../components/cluster-services/metrics-server/index.ts";
export { PodNetwork, type PodNetworkArgs } from "../components/node-services/pod-network/index.ts";
export { Nodes, type NodesArgs } from "../components/node-services/node/index.ts";
export { type CertificateOutput, Pki, type PkiArgs } from "../components/pki/index.ts";
export { Revocation, type RevocationArgs } from "../components/operations/revocation/index.ts";
export { type NodeSpec, parseSpec, type Spec, SpecError } from "../components/spec/index.ts";
export { Vpa, type VpaArgs } from "../components/cluster-services/vpa/index.ts";
export type { ServingCertificate } from "../components/engine/unit/credentials.ts";
