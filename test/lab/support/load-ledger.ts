const keysPerMap = 100;
// Writes that pile up behind a stalled etcd would conflict, over and over, on a single object.
const laneCount = 25;

/** Each write adds a key of its own to a ConfigMap, so no later write can hide its loss. */
export class Ledger {
  /** `{ name, key, resourceVersion }` of each, oldest first. */
  acknowledged = [];
  #lanes = Array.from({ length: laneCount }, () => ({ name: undefined, room: 0 }));
  #writes = 0;

  constructor(api) {
    this.api = api;
  }

  async write() {
    const lane = this.#lanes[this.#writes % laneCount];
    const key = `w${this.#writes++}`;
    const data = { [key]: "" };
    let written;
    if (lane.room > 0) {
      lane.room--;
      written = await this.api.patch(lane.name, data);
    } else {
      written = await this.api.create(`${this.api.run}-${key}`, data);
      Object.assign(lane, { name: written.metadata.name, room: keysPerMap - 1 });
    }
    const { name, resourceVersion } = written.metadata;
    this.acknowledged.push({ name, key, resourceVersion });
  }

  /** Reads the latest write, which a lagging server is the likeliest to lack. */
  async read() {
    const { name, key } = this.acknowledged.at(-1);
    const { data = {} } = await this.api.get(name);
    if (!(key in data)) throw new Error(`A stale read: ${name} lacks ${key}.`);
  }

  async countLost() {
    const { keys } = await this.api.list();
    return this.acknowledged.filter(({ key }) => !keys.has(key)).length;
  }
}
