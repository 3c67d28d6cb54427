import { downloadsOf, imagesOf, localApiUrl, type NodeSpec, type Spec } from "../spec/index.ts";
import { downloadSettings, type HostFile, renderVariables } from "./bundle.ts";
import { lastingSettings } from "./lasting-settings.ts";
import { paths } from "./paths.ts";
import { renderRenewalService } from "./render-renewal.ts";

/** What all of a node's scripts know of it. */
export function nodeSettings(spec: Spec, node: NodeSpec): HostFile[] {
  const lasting = lastingSettings(spec, node).map(({ name, value }) => [name, value] as const);
  const { kubelet } = downloadsOf({ ...spec, kubernetesVersion: node.kubernetesVersion });
  const settings = Object.entries({
    "node.env": renderVariables(Object.fromEntries(lasting)),
    "rollout.env": drainSettings(spec),
    "downloads.env": renderVariables(downloadSettings("kubelet", kubelet)),
    images: imagesInOrderOfUse(spec, node).join("\n"),
  }).map(([name, content]): HostFile => ({
    path: `${paths.keelson}/${name}`,
    content,
    effect: "none",
  }));
  return [...settings, ...renderRenewalService(spec)];
}

function drainSettings({ rollout, nodes }: Spec): string {
  return renderVariables({
    LOCAL_API_URL: localApiUrl,
    DRAIN_SECONDS: String(parseInt(rollout.drainTimeout)),
    IGNORE_DISRUPTION_BUDGETS: String(rollout.ignoreDisruptionBudgets),
    IS_ONLY_NODE: String(nodes.length === 1),
  });
}

function imagesInOrderOfUse(spec: Spec, { role }: NodeSpec): string[] {
  const { etcd, haproxy, apiServer, controllerManager, scheduler } = imagesOf(spec);
  // An override would reach every host before its trial, and stay there after a failed one.
  const { kubeProxy } = imagesOf({ ...spec, images: { ...spec.images, overrides: {} } });
  return [
    ...(role === "worker" ? [haproxy] : [etcd, haproxy, apiServer, controllerManager, scheduler]),
    ...(spec.kubeProxy.enabled ? [`${kubeProxy} if-used`] : []),
  ];
}
