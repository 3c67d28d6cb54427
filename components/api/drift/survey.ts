// Compares the cluster's objects with the state's, so that a pending edit of the stack is no drift.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import { type ApiObject, isTerminating, qualifiedName } from "../../workload/api-object.ts";
import { type Applied, sendable } from "./applied.ts";
import { Client, reasonOf, Rejection } from "./client.ts";
import { describeField, differsAt, type Field, valueAt } from "./fields.ts";
import { fieldsSetByHand, providerFields, withoutControllerFields } from "./ownership.ts";

/** Holds no value from the object, since values may be secret. */
export interface Drift {
  readonly kind: string;
  /** With its namespace in front, if it has one. */
  readonly name: string;
  readonly change: "deleted" | "edited";
  readonly fields: readonly string[];
  readonly restartsPods: boolean;
}

export interface Finding {
  readonly applied: Applied;
  readonly live?: ApiObject | undefined;
  readonly drift?: Drift | undefined;
  /** Why the object could not be compared. */
  readonly unknown?: string;
}

export async function surveyObjects(objects: readonly Applied[], send: Send): Promise<Finding[]> {
  // One quick request, so that an API that is down costs one timeout.
  const failure = await send({ method: "GET", path: "/version" }).then(() => undefined, reasonOf);
  if (failure !== undefined) return objects.map((applied) => ({ applied, unknown: failure }));
  const client = new Client(send);
  return Promise.all(objects.map((applied) => examine(applied, client)));
}

export async function examine(applied: Applied, client: Client): Promise<Finding> {
  try {
    const live = await client.get(applied.accepted);
    if (live === undefined || isTerminating(live)) {
      const drift = hasJobTtl(applied.declared) ? undefined : driftOf(applied, "deleted");
      return { applied, live, drift };
    }
    const fields = await editedFields(live, applied, client);
    const drift = fields.length > 0 ? driftOf(applied, "edited", fields) : undefined;
    return { applied, live, drift };
  } catch (error) {
    return { applied, unknown: reasonOf(error) };
  }
}

const hasJobTtl = (object: ApiObject): boolean =>
  object.kind === "Job" && valueAt(object, ["f:spec", "f:ttlSecondsAfterFinished"]) !== undefined;

async function editedFields(live: ApiObject, applied: Applied, client: Client): Promise<Field[]> {
  const { declared, accepted, manager } = applied;
  if (isDeepStrictEqual(sendable(live), sendable(accepted))) return [];
  const byHand = fieldsSetByHand(live, applied);
  const wanted = withoutControllerFields(declared, live, applied);
  // Only the server knows its defaults, its spelling of quantities, and what webhooks change.
  const repaired = await client.apply(wanted, manager, true).catch((error: unknown) => {
    if (error instanceof Rejection && error.status === 422) return undefined;
    throw error;
  });
  // A refusal means that the edit clashes with the declared fields, or cannot be undone in place.
  const ours = [repaired ?? accepted, live].flatMap((object) => providerFields(object, applied));
  const changed = ours.filter(
    (field) =>
      differsAt(field, live, accepted) &&
      (repaired ? differsAt(field, live, repaired) : valueAt(wanted, field) !== undefined),
  );
  return [...changed, ...byHand];
}

function driftOf(applied: Applied, change: Drift["change"], fields: readonly Field[] = []): Drift {
  const { kind } = applied.accepted;
  const names = [...new Set(fields.map((field) => describeField(nonSecretPartOf(field, applied))))];
  const isWorkload = ["Deployment", "DaemonSet", "StatefulSet"].includes(kind);
  return {
    kind,
    name: qualifiedName(applied.accepted),
    change,
    // An added or removed item is listed without the fields in it.
    fields: names.filter(
      (name) => !names.some((other) => [".", "["].some((to) => name.startsWith(other + to))),
    ),
    restartsPods:
      isWorkload && fields.some((field) => describeField(field).startsWith("spec.template")),
  };
}

/** The keys within a secret are secret too. */
function nonSecretPartOf(field: Field, { accepted, secretPaths = [] }: Applied): Field {
  const secret = secretPaths.find((path) => path.every((key, at) => field[at] === `f:${key}`));
  if (accepted.kind === "Secret") return field.slice(0, 1);
  return secret ? field.slice(0, Math.max(1, secret.length)) : field;
}
