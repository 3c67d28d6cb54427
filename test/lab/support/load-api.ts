import { setTimeout as sleep } from "node:timers/promises";

const maxRetries = 10;
const timeoutSeconds = 30;

export const statusError = (status, text) =>
  Object.assign(new Error(`${status} ${text.trim().slice(0, 300)}`), { status });

/** The ConfigMaps of one run. Repeats only the requests that client-go repeats for any verb. */
export class Api {
  static #path = "/api/v1/namespaces/load/configmaps";

  constructor(transport, tally, run) {
    this.transport = transport;
    this.tally = tally;
    this.run = run;
  }

  create(name, data) {
    const metadata = { name, labels: { run: this.run } };
    const body = { apiVersion: "v1", kind: "ConfigMap", metadata, data };
    return this.#json({ method: "POST", path: Api.#path, type: "application/json", body });
  }

  patch(name, data) {
    const type = "application/merge-patch+json";
    return this.#json({ method: "PATCH", path: `${Api.#path}/${name}`, type, body: { data } });
  }

  get(name) {
    return this.#json({ path: `${Api.#path}/${name}` });
  }

  /** Consistent, since it names no resourceVersion. Returns every key of every ConfigMap. */
  async list() {
    const keys = new Set();
    let metadata = {};
    do {
      const path = this.#collection({ limit: 50, continue: metadata.continue ?? "" });
      const page = await this.#json({ path });
      for (const { data = {} } of page.items) for (const key in data) keys.add(key);
      metadata = page.metadata;
    } while (metadata.continue);
    return { keys, resourceVersion: metadata.resourceVersion };
  }

  deleteAll() {
    return this.#call({ method: "DELETE", path: this.#collection({}) });
  }

  /** Resolves when the server ends the watch cleanly. */
  async watch(resourceVersion, onLine) {
    const path = this.#collection({ watch: true, allowWatchBookmarks: true, resourceVersion });
    let rest = "";
    await this.#call({ path }, (text) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) onLine(line);
    });
    if (rest) throw new Error("The watch ended in the middle of an event.");
  }

  #collection(query) {
    return `${Api.#path}?${new URLSearchParams({ labelSelector: `run=${this.run}`, ...query })}`;
  }

  async #json(request) {
    return JSON.parse(await this.#call(request));
  }

  async #call(request, write) {
    const limit = new AbortController();
    const expire = () => limit.abort(new Error(`No answer within ${timeoutSeconds} s.`));
    const timer = setTimeout(expire, timeoutSeconds * 1000);
    // A watch has to open in time, and may then last.
    const open = () => clearTimeout(timer);
    const stream = write && {
      open,
      write(text) {
        try {
          write(text);
        } catch (error) {
          limit.abort(error);
        }
      },
    };
    try {
      return await this.#repeat({ ...request, stream }, limit.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  async #repeat(request, signal) {
    let [retries, resends] = [0, 0];
    for (;;) {
      const { unprocessed, status, retryAfter, text } = await this.transport.send(request, signal);
      if (unprocessed) {
        if (resends++ === maxRetries) throw new Error("The server keeps refusing the stream.");
        this.tally.count("resent");
        // Like Go: at once the first time, and then with a back-off.
        if (resends > 1) await pause(2 ** (resends - 2), signal);
      } else if (status >= 200 && status < 300) {
        return text;
      } else if (/^\d+$/.test(retryAfter) && retries++ < maxRetries) {
        this.tally.count("retried");
        await pause(Number(retryAfter), signal);
      } else {
        throw statusError(status, text);
      }
    }
  }
}

/** An abort only shortens it. The next attempt then fails with the abort's reason. */
const pause = (seconds, signal) => sleep(seconds * 1000, null, { signal }).catch(() => undefined);
