import type { ResourceTransform } from "@pulumi/pulumi";

/**
 * Manifests give an aggregated ClusterRole empty rules, which are the controller manager's to write.
 * The provider would list them as a change in every preview.
 */
export function withoutAggregatedRules<Fields extends Record<string, unknown>>(
  object: Fields,
): Fields {
  if (object.kind !== "ClusterRole" || !object.aggregationRule) return object;
  return Object.fromEntries(Object.entries(object).filter(([key]) => key !== "rules")) as Fields;
}

export const leavingAggregatedRules: ResourceTransform = ({ props, opts }) => {
  const kept = withoutAggregatedRules(props);
  return kept === props ? undefined : { props: kept, opts };
};
