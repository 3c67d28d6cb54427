import { once } from "node:events";
import { createServer } from "node:http2";
import { json } from "node:stream/consumers";

/** Enough of an API server for the load client. Tests put faults in `next`; each strikes once. */
export class FakeApiServer {
  /** By method: a function that handles the next such request, given the usual handler. */
  next = {};
  maps = new Map();
  sockets = new Set();
  watches = new Set();
  dropsNextEvent = false;
  #events = [];
  /** What is left of each list, by its token. */
  #rest = new Map();
  #server = createServer();

  async start() {
    this.#server.on("connection", (socket) => this.sockets.add(socket));
    this.#server.on("stream", (stream, { ":method": method, ":path": path }) => {
      const url = new URL(path, "http://fake");
      // A request that is cut off needs no answer.
      const serve = () => this.#serve(stream, method, url).catch(() => undefined);
      const fault = this.next[method] ?? serve;
      this.next[method] = undefined;
      stream.on("error", () => undefined);
      fault(stream, serve);
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  reset() {
    for (const socket of this.sockets) if (!socket.destroyed) socket.resetAndDestroy();
  }

  endWatches(lastEvent) {
    for (const watch of this.watches) watch.end(lastEvent && `${JSON.stringify(lastEvent)}\n`);
    this.watches.clear();
  }

  stop() {
    this.reset();
    this.#server.close();
  }

  async #serve(stream, method, { pathname, searchParams: query }) {
    const name = pathname.split("/")[6];
    if (query.has("watch")) return this.#watch(stream, Number(query.get("resourceVersion")));
    let answer = {};
    if (method === "DELETE") this.maps.clear();
    else if (method === "GET") answer = name ? this.maps.get(name) : this.#page(query);
    else answer = this.#write(name, await json(stream.iterator({ destroyOnReturn: false })));
    stream.respond({ ":status": 200 });
    stream.end(JSON.stringify(answer));
  }

  /** Pages of two, so that a client which reads only the first misses writes. */
  #page(query) {
    // As in Kubernetes, all pages show the moment of the first.
    const { items, resourceVersion } = this.#rest.get(query.get("continue")) ?? {
      items: [...this.maps.values()],
      resourceVersion: String(this.#events.length),
    };
    const metadata = { resourceVersion };
    if (items.length > 2) {
      metadata.continue = `page-${this.#rest.size}`;
      this.#rest.set(metadata.continue, { items: items.slice(2), resourceVersion });
    }
    return { metadata, items: items.slice(0, 2) };
  }

  #write(existing, body) {
    const name = existing ?? body.metadata.name;
    const metadata = { name, resourceVersion: String(this.#events.length + 1) };
    const object = { metadata, data: { ...this.maps.get(name)?.data, ...body.data } };
    const event = this.dropsNextEvent ? "" : `${JSON.stringify({ type: "MODIFIED", object })}\n`;
    this.dropsNextEvent = false;
    this.maps.set(name, object);
    this.#events.push(event);
    for (const watch of this.watches) if (watch.writable) watch.write(event);
    return object;
  }

  #watch(stream, after) {
    stream.respond({ ":status": 200 });
    stream.write(this.#events.slice(after).join(""));
    this.watches.add(stream);
  }
}
