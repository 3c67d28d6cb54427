import { setTimeout as sleep } from "node:timers/promises";
import { statusError } from "./load-api.ts";

const catchUpSeconds = 30;

/** Follows the run's ConfigMaps as an informer does. */
export class Watch {
  #resourceVersion;
  /** By version, not by key: the next event of an object repeats the keys of one that was missed. */
  #seenVersions = new Set();
  /** A list stands in for the events before it. */
  #listedKeys = new Set();
  #isOver = false;

  constructor(api, tally) {
    this.api = api;
    this.tally = tally;
  }

  async run() {
    let mustList = true;
    while (!this.#isOver) {
      try {
        if (mustList) await this.#list();
        mustList = false;
        await this.api.watch(this.#resourceVersion, (line) => this.#receive(JSON.parse(line)));
        await sleep(50); // A server that ends each watch at once must not make this spin.
      } catch (error) {
        if (this.#isOver) return;
        if (error.status === 410) {
          mustList = true;
          this.tally.count("relists");
        } else {
          this.tally.fail("watch", error);
        }
        await sleep(500);
      }
    }
  }

  /** Lets the watch catch up with these writes, ends it, and counts those that it never saw. */
  async countMissed(writes) {
    const deadline = performance.now() + catchUpSeconds * 1000;
    const missed = () =>
      writes.filter(
        ({ key, resourceVersion }) =>
          !this.#seenVersions.has(resourceVersion) && !this.#listedKeys.has(key),
      );
    // Events come in order, so one that the watch has passed will not come any more.
    const mayStillCome = ({ resourceVersion }) =>
      Number(resourceVersion) > Number(this.#resourceVersion ?? 0);
    while (missed().some(mayStillCome) && performance.now() < deadline) await sleep(100);
    this.#isOver = true;
    return missed().length;
  }

  async #list() {
    const { keys, resourceVersion } = await this.api.list();
    this.#listedKeys = this.#listedKeys.union(keys);
    this.#resourceVersion = resourceVersion;
  }

  #receive({ type, object }) {
    if (type === "ERROR") throw statusError(object.code, object.message ?? "");
    this.#resourceVersion = object.metadata.resourceVersion;
    if (type === "BOOKMARK") return;
    this.#seenVersions.add(this.#resourceVersion);
    this.tally.working.add("watch");
  }
}
