// Puts one object back, under the provider's own field manager.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import type { ApiObject, Applied } from "./applied.ts";
import { Client, NoAnswer, Rejection } from "./client.ts";
import { except, fieldsOf, ownersOf, treeOf, valueAt } from "./fields.ts";
import { fieldsSetByHand, isByHand, isProvider, providersFields } from "./ownership.ts";
import { withoutOthersFields } from "./ownership.ts";
import { retrying, until, untilGone } from "./retries.ts";
import { examine, isTerminating } from "./survey.ts";

/** These hold no data, and some of their fields cannot change in place. */
const replaceable =
  /^(rbac\.authorization\.k8s\.io\/\w+ \w*RoleBinding|apps\/\w+ (Deployment|DaemonSet)|node\.k8s\.io\/\w+ RuntimeClass)$/;

/** `wanted` is what the stack declares now, and `timeout` is in seconds. Fails with an `ApiError`. */
export async function repairObject(
  applied: Applied,
  wanted: ApiObject,
  send: Send,
  timeout?: number,
): Promise<void> {
  const hasEdit = !isDeepStrictEqual(wanted, applied.declared);
  await retrying(async () => {
    const client = new Client(send);
    // The survey is minutes old by now, and earlier repairs may have brought a kind or a webhook back.
    const { live, drift, unknown } = await examine(applied, client);
    if (unknown !== undefined) throw new NoAnswer(unknown);
    if (!drift) return;
    await putBack({ applied, live, wanted, hasEdit }, client);
    await untilReady(wanted, client, timeout);
  });
}

interface Repair {
  readonly applied: Applied;
  readonly live: ApiObject | undefined;
  readonly wanted: ApiObject;
  readonly hasEdit: boolean;
}

async function putBack({ applied, live, wanted, hasEdit }: Repair, client: Client): Promise<void> {
  if (live && !isTerminating(live)) {
    await takeOverEdits(live, applied, client);
    try {
      await client.apply(withoutOthersFields(wanted, live, applied), applied.manager);
      return;
    } catch (error) {
      const isImmutable =
        error instanceof Rejection && /immutable|cannot change roleRef/.test(error.explanation);
      const mayGo = replaceable.test(`${live.apiVersion} ${live.kind}`);
      if (!isImmutable || !mayGo || hasEdit) throw error;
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
  const provider = {
    manager: applied.manager,
    operation: "Apply",
    apiVersion: live.apiVersion,
    fieldsType: "FieldsV1",
    fieldsV1: treeOf([...providersFields(live, applied), ...edits]),
  };
  const { resourceVersion } = live.metadata;
  const metadata = { resourceVersion, managedFields: [provider, ...others] };
  await client.merge(live, applied.manager, { metadata });
}

interface Status {
  readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  readonly observedGeneration?: number;
  readonly replicas?: number;
  readonly updatedReplicas?: number;
  readonly availableReplicas?: number;
}

/** Later objects may need the kind that a CRD defines, or the DNS or webhook that a Deployment runs. */
async function untilReady(wanted: ApiObject, client: Client, timeout = 600): Promise<void> {
  const note = (key: string): unknown =>
    valueAt(wanted, ["f:metadata", "f:annotations", `f:pulumi.com/${key}`]);
  if (!["CustomResourceDefinition", "Deployment"].includes(wanted.kind)) return;
  if (note("skipAwait") === "true") return;
  const unready = "it was put back, but is not ready. kubectl describe gives the reason";
  await until(Number(note("timeoutSeconds")) || timeout, unready, async () => {
    const live = await client.get(wanted);
    const status = (live?.status ?? {}) as Status;
    if (wanted.kind !== "Deployment") {
      return (status.conditions ?? []).some(
        (it) => it.type === "Established" && it.status === "True",
      );
    }
    const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
    const desired = valueAt(live, ["f:spec", "f:replicas"]);
    return (
      observedGeneration === live?.metadata.generation &&
      [replicas, updatedReplicas, availableReplicas].every((count) => count === desired)
    );
  });
}
