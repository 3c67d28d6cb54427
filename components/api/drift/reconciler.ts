// One run's work on the inventory: it lists each object, and after a restore it reconciles the
// snapshot's objects with the stack's.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import { annotationOf, type ApiObject, describe } from "../../workload/api-object.ts";
import { isTerminating, withoutNamespace } from "../../workload/api-object.ts";
import type { Applied } from "./applied.ts";
import { Client } from "./client.ts";
import { deleteIfImmutable, dropPlaceholder, transferFields } from "./earlier-managers.ts";
import { likeliestManager, pulumiManagers, releaseFields } from "./earlier-managers.ts";
import { isReleased } from "./fields.ts";
import { keyOf, keysOf } from "./identity.ts";
import { type Content, type Entry, entryOf, type Inventory } from "./inventory.ts";
import { asksForAllocation, clashes, deleteLeftovers, type Deletions } from "./leftovers.ts";
import { findGrants, findLeftovers, isKeelsonGrant, isListedBy, isService } from "./leftovers.ts";
import { afterRestore, retrying, untilGone } from "./retries.ts";
import type { Finding } from "./survey.ts";

export interface Known {
  /** This cluster's objects in the state, as the survey found them. */
  readonly findings: readonly Finding[];
  /** The objects that users' own code has in the state. */
  readonly foreign: readonly Entry[];
  /** What the state held when a release first kept an inventory. Older snapshots have none. */
  readonly earlier: readonly Entry[];
  /** The requests for a restore that the hosts have met, or meet in this run. */
  readonly restores: readonly string[];
}

export interface Pruning extends Deletions {
  /** Role bindings and tokens whose owner is unknown. */
  readonly unclaimed: readonly string[];
}

const byKey = <Item>(items: readonly Item[], of: (item: Item) => ApiObject): Map<string, Item> =>
  new Map(items.map((item) => [keyOf(of(item)), item]));

const lookUp = <Item>(items: Map<string, Item>, manifest: ApiObject): Item | undefined =>
  keysOf(manifest)
    .map((key) => items.get(key))
    .find(Boolean);

export class Reconciler {
  /** The cluster runs on a snapshot whose objects no run has finished bringing up to date. */
  readonly isRestoreOpen: boolean;
  readonly #inventory: Inventory;
  readonly #known: Known;
  readonly #send: Send;
  readonly #found: Content;
  readonly #findings: Map<string, Finding>;
  readonly #listed: Map<string, Entry>;
  readonly #foreign: Map<string, Entry>;
  readonly #managersInState: Set<string>;
  /** Each manifest of this run, with the Pulumi managers that its object had before the provider's turn. */
  readonly #declared = new Map<ApiObject, Set<string>>();
  readonly #deletedEarly: string[] = [];

  constructor(inventory: Inventory, known: Known, send: Send, isRestoring: boolean) {
    [this.#inventory, this.#known, this.#send] = [inventory, known, send];
    const { isComplete, restores, objects } = (this.#found = inventory.content);
    this.isRestoreOpen = isRestoring || known.restores.some((each) => !restores.includes(each));
    this.#findings = byKey(known.findings, ({ applied }) => applied.accepted);
    this.#listed = byKey([...(isComplete ? [] : known.earlier), ...objects], (entry) => entry);
    this.#foreign = byKey(known.foreign, (entry) => entry);
    this.#managersInState = new Set(
      [...known.findings.map(({ applied }) => applied), ...known.foreign].flatMap(
        ({ manager }) => manager ?? [],
      ),
    );
  }

  /** Call first for each object, so that no later failure can make the object a leftover. */
  declare(manifest: ApiObject): void {
    this.#declared.set(manifest, new Set());
  }

  /** Whether the snapshot may have the object in a shape that the provider cannot change. */
  mayClash(manifest: ApiObject): boolean {
    const { applied } = lookUp(this.#findings, manifest) ?? {};
    return !applied || !isUnchanged(manifest, applied);
  }

  /** Lists a new object before it exists, since a run may fail and a snapshot be taken after that. */
  async announce(manifest: ApiObject): Promise<void> {
    if (lookUp(this.#findings, manifest)) return;
    const client = new Client(this.#send);
    const live = await client.getInAnyVersion(manifest);
    if (live) {
      const chosen = annotationOf(manifest, "pulumi.com/patchFieldManager");
      this.#declared.set(manifest, new Set(pulumiManagers(live).filter((each) => each !== chosen)));
    } else if (await client.serves(manifest)) {
      await this.#inventory.add(entryOf(await client.locate(manifest)));
    }
  }

  /** After a restore, resolves conflicts ahead of the provider. Returns whether a repair may be due. */
  async reclaim(manifest: ApiObject): Promise<boolean> {
    if (asksForAllocation(manifest)) await this.#freeAllocations(manifest);
    const attempt = async (client: Client): Promise<boolean> => {
      const live = await client.getInAnyVersion(manifest);
      if (!live) return false;
      if (isTerminating(live)) return untilGone(live, client).then(() => true);
      const applied = this.#findings.get(keyOf(live))?.applied;
      const entry = this.#listed.get(keyOf(live));
      const isListed = entry !== undefined && isListedBy(entry, live);
      const earlier = this.#earlierManager(live, manifest, isListed ? entry : undefined);
      const isFromStack = isListed || earlier !== undefined || isReleased(live);
      if (!isFromStack || (applied && earlier === undefined)) return false;

      const wanted = await client.locate(manifest);
      if (await deleteIfImmutable(live, wanted, earlier, client)) return true;
      if (applied && earlier) await transferFields(live, earlier, applied.manager, client);
      else await releaseFields(wanted, earlier, client);
      return true;
    };
    return retrying(this.#send, attempt, afterRestore);
  }

  #earlierManager(live: ApiObject, manifest: ApiObject, entry?: Entry): string | undefined {
    const managers = pulumiManagers(live);
    const own = this.#findings.get(keyOf(live))?.applied.manager;
    if (entry?.manager !== undefined && managers.includes(entry.manager)) {
      return this.#managersInState.has(entry.manager) ? undefined : entry.manager;
    }
    // A complete inventory that lacks the object says that it was someone else's.
    if ((!entry && this.#found.isComplete) || managers.some((each) => each === own)) {
      return undefined;
    }
    return likeliestManager(live, manifest, this.#managersInState);
  }

  /** Deletes now the leftover Services that hold the manifest's IP or node ports. A declared one is created again. */
  async #freeAllocations(manifest: ApiObject): Promise<void> {
    const others = [...this.#listed]
      .filter(([key]) => !this.#isInState(key) && !keysOf(manifest).includes(key))
      .map(([, entry]) => entry);
    const services = await findLeftovers(others.filter(isService), this.#send);
    const clashing = services.filter((service) => clashes(service, manifest));
    const { deleted } = await deleteLeftovers(clashing, this.#send);
    this.#deletedEarly.push(...deleted);
  }

  #isInState(key: string): boolean {
    return this.#findings.has(key) || this.#foreign.has(key);
  }

  /** Call once every object is declared. Objects in the state are left to Pulumi. */
  async prune(): Promise<Pruning> {
    const declared = new Set([...this.#declared.keys()].flatMap(keysOf));
    const isUndeclared = (object: ApiObject): boolean =>
      !declared.has(keyOf(object)) && !this.#isInState(keyOf(object));
    const undeclared = [...this.#listed.values()].filter(isUndeclared);
    const leftovers = await findLeftovers(undeclared, this.#send);
    const known = new Set(leftovers.map(keyOf));
    const grants = (this.#found.isComplete ? [] : await findGrants(this.#send)).filter(
      (grant) => isUndeclared(grant) && !known.has(keyOf(grant)),
    );
    const unwanted = [...leftovers, ...grants.filter(isKeelsonGrant)];
    const deletions = await deleteLeftovers(unwanted, this.#send);
    const unclaimed = grants.filter((grant) => !isKeelsonGrant(grant)).map(describe);
    return { ...deletions, deleted: [...this.#deletedEarly, ...deletions.deleted], unclaimed };
  }

  /** Call once every object exists. Objects that Pulumi is yet to delete stay listed until the next run. */
  async record(): Promise<void> {
    const stored = this.#known.findings.map(({ applied }) =>
      entryOf(applied.accepted, applied.manager),
    );
    const declared = await retrying(this.#send, (client) =>
      Promise.all([...this.#declared].map((each) => this.#currentEntries(...each, client))),
    );
    const objects = [...byKey([...stored, ...declared.flat()], (entry) => entry).values()];
    const restores = [...this.#found.restores, ...this.#known.restores];
    const content = { isComplete: true, restores, objects };
    await retrying(this.#send, () => this.#inventory.write(content));
  }

  async #currentEntries(
    manifest: ApiObject,
    before: Set<string>,
    client: Client,
  ): Promise<Entry[]> {
    const { applied, live: surveyed, drift } = lookUp(this.#findings, manifest) ?? {};
    const isUntouched = applied && !drift && !this.isRestoreOpen && isUnchanged(manifest, applied);
    // The state does not learn the uid of an object that a repair or a restore has put back.
    const live = isUntouched ? surveyed : await client.getInAnyVersion(manifest);
    if (!live) return [];
    await dropPlaceholder(live, client);
    const isSame = applied && pulumiManagers(live).includes(applied.manager);
    const foreign = this.#known.foreign.flatMap(({ manager }) => manager ?? []);
    const excluded = new Set([...before, ...foreign]);
    const manager = isSame ? applied.manager : likeliestManager(live, manifest, excluded);
    // Under --target or in a refresh, the provider has not had its turn.
    const isListed = this.#inventory.content.objects.some((each) => keyOf(each) === keyOf(live));
    return applied || isListed || manager !== undefined ? [entryOf(live, manager)] : [];
  }
}

function isUnchanged(manifest: ApiObject, { declared }: Applied): boolean {
  return isDeepStrictEqual(withoutNamespace(manifest), withoutNamespace(declared));
}
