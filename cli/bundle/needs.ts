import { downloadsOf, imagesOf, type NodeSpec, type Spec } from "../../components/spec/index.ts";
import type { ImageName } from "./image-name.ts";

export const architectures = ["amd64", "arm64"] as const;
export type Architecture = (typeof architectures)[number];

export interface Download {
  readonly url: string;
  readonly checksumUrl: string;
}

/** What one node needs. */
export interface Needs {
  readonly architecture: Architecture;
  readonly files: readonly Download[];
  readonly images: readonly ImageName[];
}

export function filesFor(spec: Spec, node: NodeSpec, architecture: Architecture): Download[] {
  const { containerd, runc, cniPlugins, crictl, kubectl, etcd } = downloadsOf(spec);
  const { kubelet } = downloadsOf({ ...spec, kubernetesVersion: node.kubernetesVersion });
  const downloads = [containerd, runc, cniPlugins, crictl, kubelet];
  if (node.role === "control-plane") downloads.push(kubectl, etcd);
  return downloads.map(({ url, checksumUrl }) => ({
    url: url.replaceAll("{arch}", architecture),
    checksumUrl: checksumUrl.replaceAll("{arch}", architecture),
  }));
}

/** A Deployment's pod may land on any node, so every node gets its image. */
export function imagesFor(spec: Spec, node: NodeSpec): string[] {
  const all = imagesOf(spec);
  const images = [all.pause, all.haproxy];
  if (node.role === "control-plane") {
    images.push(all.etcd, all.apiServer, all.controllerManager, all.scheduler);
  }
  if (spec.kubeProxy.enabled) images.push(all.kubeProxy);
  if (spec.dns.provider === "kube-dns") images.push(all.kubeDns, all.dnsmasqNanny, all.dnsSidecar);
  else images.push(all.coredns);
  if (spec.metricsServer.enabled) images.push(all.metricsServer);
  if (spec.vpa.enabled) images.push(all.vpaRecommender, all.vpaUpdater, all.vpaAdmissionController);
  return images;
}

/** Programs from the distribution, beyond what packages.sh lists for every node. */
export function programsFor({ api }: Spec, { role }: NodeSpec): string[] {
  return role === "control-plane" && api.floatingAddress !== undefined ? ["keepalived"] : [];
}
