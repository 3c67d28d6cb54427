import { immutableSettings } from "../../cluster/immutable-settings.ts";
import { activeImages } from "../../engine/active-features.ts";
import type { Features } from "../../engine/feature.ts";
import { isIn } from "../../engine/unit/command-types.ts";
import { downloadSettings, type HostFile, renderVariables } from "../../engine/unit/file-set.ts";
import { downloadsOf, localApiUrl, type NodeSpec, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

/** What all of a node's scripts know of it. */
export function nodeSettings(spec: Spec, node: NodeSpec, features: Features): HostFile[] {
  const lasting = immutableSettings(spec, node).map(({ name, value }) => [name, value] as const);
  const { kubelet } = downloadsOf({ ...spec, kubernetesVersion: node.kubernetesVersion });
  const images = activeImages(features, spec).flatMap(({ nodes, prefetch }) =>
    prefetch !== undefined && isIn(nodes, spec, node) ? [prefetch] : [],
  );
  return Object.entries({
    "node.env": renderVariables(Object.fromEntries(lasting)),
    "rollout.env": drainSettings(spec),
    "downloads.env": renderVariables(downloadSettings("kubelet", kubelet)),
    images: images.join("\n"),
  }).map(([name, content]): HostFile => ({
    path: `${paths.keelson}/${name}`,
    content,
    effect: "none",
  }));
}

function drainSettings({ rollout, nodes }: Spec): string {
  return renderVariables({
    LOCAL_API_URL: localApiUrl,
    DRAIN_SECONDS: String(parseInt(rollout.drainTimeout)),
    IGNORE_DISRUPTION_BUDGETS: String(rollout.ignoreDisruptionBudgets),
    IS_ONLY_NODE: String(nodes.length === 1),
  });
}
