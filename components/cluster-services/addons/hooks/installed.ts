import { holdsData } from "../../../workload/api-object.ts";
import { type Api, isAppliedByPulumi } from "./api.ts";
import { annotationText, type Hook, isHook } from "./hook.ts";

/**
 * Whether Pulumi or Helm has made the chart's objects, or undefined if it has none to check. Objects
 * that outlast an add-on prove nothing. Workloads are preferred, as the least likely to be shared.
 */
export async function isInstalled(
  api: Api,
  release: string,
  rendered: readonly Hook[],
): Promise<boolean | undefined> {
  const own = rendered.filter(
    (object) =>
      object.metadata.name !== undefined &&
      !isHook(object) &&
      !holdsData(object) &&
      annotationText(object, "helm.sh/resource-policy") !== "keep",
  );
  if (own.length === 0) return undefined;
  const workloads = own.filter(({ apiVersion }) => apiVersion.startsWith("apps/"));
  const found = await Promise.all(
    (workloads.length > 0 ? workloads : own).map((it) => api.get(it)),
  );
  return found.some(
    (live) =>
      live !== undefined &&
      (isAppliedByPulumi(live) || annotationText(live, "meta.helm.sh/release-name") === release),
  );
}
