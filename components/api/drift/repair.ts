// Puts one object back, under the provider's own field manager.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import {
  annotationOf,
  type ApiObject,
  conditionOf,
  isTerminating,
} from "../../workload/api-object.ts";
import type { Applied } from "./applied.ts";
import { Client, isImmutable, NoAnswer } from "./client.ts";
import { applyOwner, except, fieldsOf, ownersOf, treeOf, valueAt } from "./fields.ts";
import { fieldsSetByHand, isByHand, isProvider, providerFields } from "./ownership.ts";
import { withoutControllerFields } from "./ownership.ts";
import { retrying, until, untilGone } from "./retries.ts";
import { examine } from "./survey.ts";

/** These kinds hold no data, and some of their fields cannot change in place. */
const replaceable =
  /^(rbac\.authorization\.k8s\.io\/\w+ \w*RoleBinding|apps\/\w+ (Deployment|DaemonSet)|node\.k8s\.io\/\w+ RuntimeClass)$/;

/** `wanted` is what the stack declares now, and `timeout` is in seconds. Fails with an `ApiError`. */
export async function repairObject(
  applied: Applied,
  wanted: ApiObject,
  send: Send,
  timeout?: number,
): Promise<void> {
  await retrying(send, async (client) => {
    // The survey is minutes old by now, and earlier repairs may have brought a kind or a webhook back.
    const { live, drift, unknown } = await examine(applied, client);
    if (unknown !== undefined) throw new NoAnswer(unknown);
    if (!drift) return;
    await reapply(applied, live, wanted, client);
    await untilReady(wanted, client, timeout);
  });
}

async function reapply(
  applied: Applied,
  live: ApiObject | undefined,
  wanted: ApiObject,
  client: Client,
): Promise<void> {
  if (live && !isTerminating(live)) {
    await takeOverEdits(live, applied, client);
    try {
      await client.apply(withoutControllerFields(wanted, live, applied), applied.manager);
      return;
    } catch (error) {
      const isReplaceable = replaceable.test(`${live.apiVersion} ${live.kind}`);
      const hasEdit = !isDeepStrictEqual(wanted, applied.declared);
      if (!isImmutable(error) || !isReplaceable || hasEdit) throw error;
      await client.delete(live);
    }
  }
  await untilGone(wanted, client);
  await client.apply(wanted, applied.manager);
}

/** An apply removes only the fields that its own manager had. */
async function takeOverEdits(live: ApiObject, applied: Applied, client: Client): Promise<void> {
  const edits = fieldsSetByHand(live, applied);
  if (edits.length === 0) return;
  const others = ownersOf(live)
    .filter((owner) => !isProvider(owner, applied))
    .map((owner) =>
      isByHand(owner, applied)
        ? { ...owner, fieldsV1: treeOf(except(fieldsOf([owner]), edits)) }
        : owner,
    );
  const provider = applyOwner(applied.manager, live, [...providerFields(live, applied), ...edits]);
  await client.setOwners(live, applied.manager, [provider, ...others]);
}

interface Status {
  readonly observedGeneration?: number;
  readonly replicas?: number;
  readonly updatedReplicas?: number;
  readonly availableReplicas?: number;
}

/** Later objects may need the kind that a CRD defines, or the DNS or webhook that a Deployment runs. */
async function untilReady(wanted: ApiObject, client: Client, timeout = 600): Promise<void> {
  if (!["CustomResourceDefinition", "Deployment"].includes(wanted.kind)) return;
  if (annotationOf(wanted, "pulumi.com/skipAwait") === "true") return;
  const unready = "it was put back, but is not ready. kubectl describe gives the reason";
  const seconds = Number(annotationOf(wanted, "pulumi.com/timeoutSeconds")) || timeout;
  await until(seconds, unready, async () => {
    const live = await client.get(wanted);
    if (wanted.kind !== "Deployment") return conditionOf(live, "Established") !== undefined;
    const status = (live?.status ?? {}) as Status;
    const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
    const desired = valueAt(live, ["f:spec", "f:replicas"]);
    return (
      observedGeneration === live?.metadata.generation &&
      [replicas, updatedReplicas, availableReplicas].every((count) => count === desired)
    );
  });
}
