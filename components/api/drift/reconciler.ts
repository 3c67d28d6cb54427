// One run's work on the inventory: it lists each object, and after a restore it reconciles the
// snapshot's objects with the stack's.
import { isDeepStrictEqual } from "node:util";
import type { Send } from "../../cluster/api-request.ts";
import type { ApiObject, Applied } from "./applied.ts";
import { Client } from "./client.ts";
import { deleteIfImmutable, dropPlaceholder, handOver } from "./earlier-managers.ts";
import { likeliestManager, pulumiOwners, release } from "./earlier-managers.ts";
import { isReleased, valueAt } from "./fields.ts";
import { keyOf, keysOf, titleOf } from "./identity.ts";
import { type Content, type Entry, entryOf, type Inventory } from "./inventory.ts";
import { asksForAllocation, clashes, deleteLeftovers, type Deletions } from "./leftovers.ts";
import { findGrants, findLeftovers, isKeelsonsGrant, isListedBy, isService } from "./leftovers.ts";
import { attemptsAfterRestore, retrying, untilGone } from "./retries.ts";
import { type Finding, isTerminating } from "./survey.ts";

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
  /** Role bindings and tokens of which nobody can tell whose they are. */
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
  readonly #statesManagers: Set<string>;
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
    this.#statesManagers = new Set(
      [...known.findings.map(({ applied }) => applied), ...known.foreign].flatMap(
        ({ manager }) => manager ?? [],
      ),
    );
  }

  /** Comes first for each object, so that nothing that fails later can make it a leftover. */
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
      const chosen = valueAt(manifest, [
        "f:metadata",
        "f:annotations",
        "f:pulumi.com/patchFieldManager",
      ]);
      const managers = pulumiOwners(live).map(({ manager }) => manager);
      this.#declared.set(manifest, new Set(managers.filter((each) => each !== chosen)));
    } else if (await client.serves(manifest)) {
      await this.#inventory.add(entryOf(await client.locate(manifest)));
    }
  }

  /** After a restore, clears the way for the provider. Says whether the state's object may need a repair now. */
  async reclaim(manifest: ApiObject): Promise<boolean> {
    if (asksForAllocation(manifest)) await this.#freeAllocations(manifest);
    return retrying(async () => {
      const client = new Client(this.#send);
      const live = await client.getInAnyVersion(manifest);
      if (!live) return false;
      if (isTerminating(live)) return untilGone(live, client).then(() => true);
      const applied = this.#findings.get(keyOf(live))?.applied;
      const entry = this.#listed.get(keyOf(live));
      const isListed = entry !== undefined && isListedBy(entry, live);
      const earlier = this.#earlierManager(live, manifest, isListed ? entry : undefined);
      const isOurs = isListed || earlier !== undefined || isReleased(live);
      if (!isOurs || (applied && earlier === undefined)) return false;

      const wanted = await client.locate(manifest);
      if (await deleteIfImmutable(live, wanted, earlier, client)) return true;
      if (applied && earlier) await handOver(live, earlier, applied.manager, client);
      else await release(wanted, earlier, client);
      return true;
    }, attemptsAfterRestore);
  }

  #earlierManager(live: ApiObject, manifest: ApiObject, entry?: Entry): string | undefined {
    const managers = pulumiOwners(live).map(({ manager }) => manager);
    const own = this.#findings.get(keyOf(live))?.applied.manager;
    if (entry?.manager !== undefined && managers.includes(entry.manager)) {
      return this.#statesManagers.has(entry.manager) ? undefined : entry.manager;
    }
    // A complete inventory that lacks the object says that it was someone else's.
    if ((!entry && this.#found.isComplete) || managers.some((each) => each === own)) {
      return undefined;
    }
    return likeliestManager(live, manifest, this.#statesManagers);
  }

  /** A Service that holds what this one asks for cannot wait for the end. If it is declared too, it is made again. */
  async #freeAllocations(manifest: ApiObject): Promise<void> {
    const others = [...this.#listed].filter(
      ([key, entry]) =>
        isService(entry) && !this.#isInState(key) && !keysOf(manifest).includes(key),
    );
    const services = await findLeftovers(
      others.map(([, entry]) => entry),
      this.#send,
    );
    const { deleted } = await deleteLeftovers(
      services.filter((service) => clashes(service, manifest)),
      this.#send,
    );
    this.#deletedEarly.push(...deleted);
  }

  #isInState(key: string): boolean {
    return this.#findings.has(key) || this.#foreign.has(key);
  }

  /** Once every object is declared. What the state has is left to Pulumi. */
  async prune(): Promise<Pruning> {
    const declared = new Set([...this.#declared.keys()].flatMap(keysOf));
    const isStray = (object: ApiObject): boolean =>
      !declared.has(keyOf(object)) && !this.#isInState(keyOf(object));
    const leftovers = await findLeftovers([...this.#listed.values()].filter(isStray), this.#send);
    const known = new Set(leftovers.map(keyOf));
    const grants = (this.#found.isComplete ? [] : await findGrants(this.#send)).filter(
      (grant) => isStray(grant) && !known.has(keyOf(grant)),
    );
    const deletions = await deleteLeftovers(
      [...leftovers, ...grants.filter(isKeelsonsGrant)],
      this.#send,
    );
    const unclaimed = grants.filter((grant) => !isKeelsonsGrant(grant)).map(titleOf);
    return { ...deletions, deleted: [...this.#deletedEarly, ...deletions.deleted], unclaimed };
  }

  /** Once every object is made. Those that Pulumi is yet to delete stay listed until the next run. */
  async record(): Promise<void> {
    const stored = this.#known.findings.map(({ applied }) =>
      entryOf(applied.accepted, applied.manager),
    );
    const declared = await retrying(() => {
      const client = new Client(this.#send);
      return Promise.all([...this.#declared].map((each) => this.#entriesNow(...each, client)));
    });
    const objects = [...byKey([...stored, ...declared.flat()], (entry) => entry).values()];
    const restores = [...this.#found.restores, ...this.#known.restores];
    await retrying(() => this.#inventory.write({ isComplete: true, restores, objects }));
  }

  async #entriesNow(manifest: ApiObject, before: Set<string>, client: Client): Promise<Entry[]> {
    const { applied, live: surveyed, drift } = lookUp(this.#findings, manifest) ?? {};
    const isUntouched = applied && !drift && !this.isRestoreOpen && isUnchanged(manifest, applied);
    // The state does not learn the uid of an object that a repair or a restore has put back.
    const live = isUntouched ? surveyed : await client.getInAnyVersion(manifest);
    if (!live) return [];
    await dropPlaceholder(live, client);
    const isSame = pulumiOwners(live).some(({ manager }) => manager === applied?.manager);
    const foreign = this.#known.foreign.flatMap(({ manager }) => manager ?? []);
    const excluded = new Set([...before, ...foreign]);
    const manager = isSame ? applied?.manager : likeliestManager(live, manifest, excluded);
    // Under --target or in a refresh, the provider has not had its turn.
    const isListed = this.#inventory.content.objects.some((each) => keyOf(each) === keyOf(live));
    return applied || isListed || manager !== undefined ? [entryOf(live, manager)] : [];
  }
}

function isUnchanged(manifest: ApiObject, { declared }: Applied): boolean {
  const placed = (object: ApiObject): unknown => ({
    ...object,
    metadata: { ...object.metadata, namespace: undefined },
  });
  return isDeepStrictEqual(placed(manifest), placed(declared));
}
