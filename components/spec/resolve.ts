import type { z } from "zod";
import { compareText, type JsonObject } from "./json.ts";
import { type KubeletSpec, resolveKubelet } from "./resolve-kubelet.ts";
import type { stackSchema } from "./schema/stack.ts";

type Stack = z.output<typeof stackSchema>;
type Node = Stack["nodes"][string];

/** A host, and the login there. */
type Hop = NonNullable<Stack["ssh"]["bastion"]> & { user: string };

// JsonObject is readonly already, and recursive, so mapping it would never end.
type DeepReadonly<T> = JsonObject extends T
  ? T
  : { readonly [Key in keyof T]: DeepReadonly<T[Key]> };

export type NodeSpec = DeepReadonly<
  Omit<Node, "ssh" | "kubelet" | "kubernetesVersion"> & {
    name: string;
    /** Of the kubelet: the node's pin, or the cluster's. A lost node's may be unsupported. */
    kubernetesVersion: string;
    kubelet: KubeletSpec;
    ssh: Hop & { bastion?: Hop };
  }
>;

/** A stack with every default filled in, and the cluster's `ssh` and `kubelet` in each node. */
export type Spec = DeepReadonly<
  Omit<Stack, "nodes" | "ssh" | "kubelet" | "dns" | "metricsServer"> & {
    dns: Required<Stack["dns"]>;
    metricsServer: Required<Stack["metricsServer"]>;
  }
> & {
  /** Only those that are not lost. */
  readonly nodes: readonly NodeSpec[];
  readonly lostNodes: readonly NodeSpec[];
};

export type Bastion = DeepReadonly<Hop>;
export type StaticPodSpec = Spec["apiServer"];
export type Taint = NodeSpec["taints"][number];

export function resolve(stack: Stack): Spec {
  const { kubernetesVersion, ssh, kubelet, nodes: byName, ...sections } = stack;
  const listed = Object.entries(byName)
    .map(([name, node]) => ({
      name,
      ...node,
      kubernetesVersion: node.kubernetesVersion ?? kubernetesVersion,
      ssh: resolveSsh(ssh, node),
      kubelet: resolveKubelet(kubelet, node.kubelet),
    }))
    .sort((a, b) => compareText(a.name, b.name));
  const nodes = listed.filter(({ lost }) => !lost);
  const lostNodes = listed.filter(({ lost }) => lost);
  const replicas = stack.dns.replicas ?? Math.min(2, nodes.length);
  const metricsServer = { enabled: stack.metricsServer.enabled ?? stack.vpa.enabled };
  // The floating address comes and goes, so API servers cannot bind it by name.
  const listen = stack.api.floatingAddress === undefined ? stack.api.listen : "all";
  const api = { ...stack.api, listen };
  const dns = { ...stack.dns, replicas };
  return { kubernetesVersion, nodes, lostNodes, ...sections, api, dns, metricsServer };
}

function resolveSsh(cluster: Stack["ssh"], node: Node): NodeSpec["ssh"] {
  const { port, user, bastion: shared, ...credentials } = cluster;
  const { bastion = shared, direct, ...own } = node.ssh;
  // The cluster's passphrase belongs to the cluster's key, not to one that a host brings.
  const inheritedBy = ({ privateKey }: { privateKey?: string }): typeof credentials =>
    privateKey === undefined ? credentials : {};
  const ssh = { host: node.address, port, user, ...inheritedBy(own), ...own };
  return bastion === undefined || direct
    ? ssh
    : { ...ssh, bastion: { user, ...inheritedBy(bastion), ...bastion } };
}
