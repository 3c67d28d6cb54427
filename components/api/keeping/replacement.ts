// Pulumi replaces an object by deleting it first, which must not happen to a kept object.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { annotationOf, type ApiObject, describe, isCrd } from "../../workload/api-object.ts";
import { isNamespace, isVolume } from "../../workload/api-object.ts";
import { type Applied, sendable } from "../drift/applied.ts";
import { ApiError, Client, isImmutable } from "../drift/client.ts";
import { entryFor, isRetained } from "./stored.ts";

const propagation = "pulumi.com/deletionPropagationPolicy";
const workloads = ["Deployment", "DaemonSet", "StatefulSet", "ReplicationController", "Job"];

/**
 * With skipAwait the provider does not wait for a workload's deletion. In the foreground, that lasts until its
 * pods are gone, so a replacement would be applied to the dying object, and fail or go with it.
 */
export function deletionAnnotations(object: ApiObject): Record<string, string> {
  const isUnawaited =
    workloads.includes(object.kind) && annotationOf(object, "pulumi.com/skipAwait") === "true";
  return isUnawaited && annotationOf(object, propagation) === undefined
    ? { [propagation]: "background" }
    : {};
}

/** The provider replaces no Namespace and no CRD, and nothing for its labels or annotations. */
export function mayBeReplaced({ declared }: Applied, wanted: ApiObject): boolean {
  if (isNamespace(wanted) || isCrd(wanted)) return false;
  const bodyOf = (object: ApiObject): unknown => ({ ...sendable(object), metadata: undefined });
  return !isDeepStrictEqual(bodyOf(declared), bodyOf(wanted));
}

export async function refuseReplacement(
  earlier: Applied,
  wanted: ApiObject,
  send: Send | undefined,
): Promise<void> {
  const { accepted, manager } = earlier;
  if (send && (await refusesEdit(wanted, manager, send))) {
    throw refusal(
      `${describe(accepted)} cannot take this edit in place, and Keelson deletes it only by name. Set the edit back, or give the object another name. To start it afresh, remove it and put ${entryFor(accepted)} into deleteObjects; then undo both in a second run.`,
    );
  }
  // The provider replaces a PVC for some edits that the API would take, such as a first volumeName.
  if (isVolume(wanted) && !isRetained(earlier)) {
    throw refusal(
      `${describe(accepted)} could be replaced for this edit, and the state does not protect it yet. Run pulumi up once without the edit.`,
    );
  }
}

async function refusesEdit(wanted: ApiObject, manager: string, send: Send): Promise<boolean> {
  try {
    await new Client(send).apply(sendable(wanted), manager, true);
    return false;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The provider reports any other fault, and deletes nothing for it.
    return isImmutable(error);
  }
}
