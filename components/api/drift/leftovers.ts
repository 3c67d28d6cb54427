// Deletes what a snapshot has brought back, and the stack no longer declares.
import type { Send } from "../../cluster/api-request.ts";
import { isMap } from "../../spec/index.ts";
import { type ApiObject, describe, groupOf } from "../../workload/api-object.ts";
import { isKept } from "../keeping/policy.ts";
import { Client, reasonOf } from "./client.ts";
import { pulumiOwners } from "./earlier-managers.ts";
import { isReleased, ownersOf, valueAt } from "./fields.ts";
import type { Entry } from "./inventory.ts";
import { afterRestore, retrying, untilGone } from "./retries.ts";

/** Whether this is the object that the entry lists, and no other of the same name. */
export function isListedBy({ metadata: { uid } }: Entry, live: ApiObject): boolean {
  if (uid !== undefined) return uid === live.metadata.uid;
  // An object with nothing but a name has no manager.
  return pulumiOwners(live).length > 0 || isReleased(live) || ownersOf(live).length === 0;
}

/** The listed objects that exist and may be deleted. */
export async function findLeftovers(entries: readonly Entry[], send: Send): Promise<ApiObject[]> {
  const found = await retrying(send, (client) =>
    Promise.all(
      entries.map(async (entry) => {
        const live = await client.getInAnyVersion(entry);
        return live && isListedBy(entry, live) && !isKept(live) ? [live] : [];
      }),
    ),
  );
  return found.flat();
}

/** Webhooks go first, or they would refuse later deletions. Custom resources go while their operators run. */
function deletionOrder(object: ApiObject): number {
  const group = groupOf(object);
  if (group === "admissionregistration.k8s.io") return 0;
  if (group === "apiregistration.k8s.io") return 2;
  const isBuiltIn =
    !group.includes(".") || /^(rbac\.authorization|networking)\.k8s\.io$/.test(group);
  return isBuiltIn ? 3 : 1;
}

export interface Deletions {
  readonly deleted: string[];
  /** A sentence without its full stop for each object that the API would not delete. */
  readonly faults: string[];
  /** The objects whose deletion waits for a finalizer. */
  readonly unfinished: string[];
}

export async function deleteLeftovers(all: readonly ApiObject[], send: Send): Promise<Deletions> {
  const client = new Client(send);
  const outcome: Deletions = { deleted: [], faults: [], unfinished: [] };
  const remove = async (object: ApiObject): Promise<void> => {
    const title = describe(object);
    try {
      await retrying(send, (fresh) => fresh.delete(object), afterRestore);
      const isGone = await untilGone(object, client).then(
        () => true,
        () => false,
      );
      outcome[isGone ? "deleted" : "unfinished"].push(title);
    } catch (error) {
      outcome.faults.push(`${title}: ${reasonOf(error)}`);
    }
  };
  for (const [, objects] of [...Map.groupBy(all, deletionOrder)].sort(([a], [b]) => a - b)) {
    await Promise.all(objects.map(remove));
  }
  return outcome;
}

function allocationsOf(service: ApiObject): unknown[] {
  const spec = isMap(service.spec) ? service.spec : {};
  const ports = (Array.isArray(spec.ports) ? spec.ports : []) as unknown[];
  const nodePorts = ports.map((port) => valueAt(port, ["f:nodePort"]));
  return [spec.clusterIP, spec.healthCheckNodePort, ...nodePorts].filter(
    (value) => Boolean(value) && value !== "None",
  );
}

export const isService = ({ apiVersion, kind }: ApiObject): boolean =>
  apiVersion === "v1" && kind === "Service";

/** Two Services cannot have one address or node port. */
export const clashes = (one: ApiObject, other: ApiObject): boolean =>
  allocationsOf(one).some((value) => allocationsOf(other).includes(value));

export const asksForAllocation = (manifest: ApiObject): boolean =>
  isService(manifest) && allocationsOf(manifest).length > 0;

/** The role bindings and bootstrap tokens that any Pulumi program made, for a snapshot that has no inventory. */
export async function findGrants(send: Send): Promise<ApiObject[]> {
  const rbac = "rbac.authorization.k8s.io/v1";
  const lists = await retrying(send, (client) =>
    Promise.all([
      client.list(rbac, "ClusterRoleBinding"),
      client.list(rbac, "RoleBinding"),
      client.list("v1", "Secret", "type=bootstrap.kubernetes.io/token"),
    ]),
  );
  return lists.flat().filter((object) => pulumiOwners(object).length > 0);
}

/** False for a ServiceAccount's binding, since its pods would keep running and fail without it. */
export function isKeelsonGrant(grant: ApiObject): boolean {
  if (grant.kind === "Secret") {
    const description = valueAt(grant, ["f:data", "f:description"]);
    return Buffer.from(String(description), "base64").toString().endsWith("Keelson's stack file");
  }
  const subjects = (Array.isArray(grant.subjects) ? grant.subjects : []) as unknown[];
  const isForPods = subjects.some((subject) => isMap(subject) && subject.kind === "ServiceAccount");
  return grant.metadata.name.startsWith("keelson:") && !isForPods;
}
