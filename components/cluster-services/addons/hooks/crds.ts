import { type Api, conditionOf, fieldManager } from "./api.ts";
import { HookError } from "./error.ts";
import { describe, type Hook } from "./hook.ts";

const mark = "keelson.io/made-before-hooks";

export async function untilEstablished(api: Api, crd: Hook, seconds: number): Promise<void> {
  const isEstablished = async (): Promise<boolean> =>
    conditionOf(await api.get(crd), "Established") !== undefined;
  if (await api.until(seconds, isEstablished)) return;
  throw new HookError(`${describe(crd)} is not established. kubectl describe gives the reason.`);
}

/** Makes those of a chart's crds/ folder that are missing, and says whether there were any. */
export async function createMissingCrds(
  api: Api,
  crds: readonly Hook[],
  seconds: number,
): Promise<boolean> {
  const results = crds.map(async (crd) => {
    const live = await api.get(crd);
    if (!live) await api.create(crd);
    // The chart takes them over next, and any field left in this manager's name would conflict with
    // its later versions. A list of managers may not be empty, so it keeps one annotation.
    if (!live || live.metadata.managedFields?.some(({ manager }) => manager === fieldManager)) {
      const others = live?.metadata.managedFields?.filter(
        ({ manager }) => manager !== fieldManager,
      );
      const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${mark}`]: {} } } };
      const { apiVersion, kind } = crd;
      const own = {
        manager: fieldManager,
        operation: "Update",
        apiVersion,
        fieldsType: "FieldsV1",
        fieldsV1,
      };
      const managedFields = [own, ...(others ?? [])];
      const metadata = { name: crd.metadata.name, annotations: { [mark]: "true" }, managedFields };
      await api.patch({ apiVersion, kind, metadata }, "merge-patch+json");
    }
    await untilEstablished(api, crd, seconds);
    return !live;
  });
  return (await Promise.all(results)).includes(true);
}
