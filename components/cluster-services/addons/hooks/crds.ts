import { conditionOf, describe } from "../../../workload/api-object.ts";
import { type Api, fieldManager } from "./api.ts";
import { HookError } from "./error.ts";
import type { Hook } from "./hook.ts";

const mark = "keelson.io/made-before-hooks";

export async function untilEstablished(api: Api, crd: Hook, seconds: number): Promise<void> {
  const isEstablished = async (): Promise<boolean> =>
    conditionOf(await api.get(crd), "Established") !== undefined;
  if (await api.until(seconds, isEstablished)) return;
  throw new HookError(`${describe(crd)} is not established. kubectl describe gives the reason.`);
}

/** Creates the missing CRDs of a chart's crds/ folder. Returns whether any was missing. */
export async function createMissingCrds(
  api: Api,
  crds: readonly Hook[],
  seconds: number,
): Promise<boolean> {
  const results = crds.map(async (crd) => {
    const live = await api.get(crd);
    if (!live) await api.create(crd);
    const owners = live?.metadata.managedFields ?? [];
    const others = owners.filter(({ manager }) => manager !== fieldManager);
    if (!live || others.length < owners.length) await releaseFields(api, crd, others);
    await untilEstablished(api, crd, seconds);
    return !live;
  });
  return (await Promise.all(results)).includes(true);
}

/**
 * The chart takes the CRD over next, and a field left to the hooks' manager would conflict with the
 * chart's later versions. managedFields may not be empty, so that manager keeps one annotation.
 */
async function releaseFields(api: Api, crd: Hook, others: readonly object[]): Promise<void> {
  const { apiVersion, kind } = crd;
  const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${mark}`]: {} } } };
  const own = { manager: fieldManager, operation: "Update", apiVersion, fieldsType: "FieldsV1" };
  const managedFields = [{ ...own, fieldsV1 }, ...others];
  const metadata = { name: crd.metadata.name, annotations: { [mark]: "true" }, managedFields };
  await api.patch({ apiVersion, kind, metadata }, "merge-patch+json");
}
