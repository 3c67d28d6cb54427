import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import { paths } from "../../../components/spec/paths.ts";
import { waitFor } from "../../../lab/wait.ts";

const retryMilliseconds = 2000;
const requestMilliseconds = 30_000;

/** Registers a Node with its kubelet's certificate, and like a kubelet tries until that works. */
export class Registration {
  #apiUrl;
  #secureContext;
  #node;
  #isStopped = false;
  #obstacle = "the API has not answered";

  constructor(apiUrl, files, node) {
    const [ca, cert, key] = ["ca.crt", "kubelet.crt", "kubelet.key"].map((name) =>
      files.get(`${paths.pki}/${name}`),
    );
    this.#apiUrl = apiUrl;
    this.#secureContext = createSecureContext({ ca, cert, key });
    this.#node = node;
    void this.#keepTrying();
  }

  awaitNode() {
    return waitFor(`the Node ${this.#node.metadata.name}`, 60, () => this.#obstacle);
  }

  stop() {
    this.#isStopped = true;
  }

  async #keepTrying() {
    while (!this.#isStopped) {
      try {
        await this.#register();
        this.#obstacle = undefined;
        return;
      } catch ({ code, message }) {
        // A new cluster has no API server yet.
        if (code !== "ECONNREFUSED" && message !== this.#obstacle) {
          console.error(`${this.#node.metadata.name} is not registered yet: ${message}`);
        }
        this.#obstacle = message;
        await sleep(retryMilliseconds);
      }
    }
  }

  async #register() {
    const { metadata, status } = this.#node;
    let answer = await this.#send("POST", "nodes", "application/json", this.#node);
    if (answer.code === 409) {
      const [path, patch] = [
        `nodes/${metadata.name}/status`,
        { status: { nodeInfo: status.nodeInfo } },
      ];
      answer = await this.#send("PATCH", path, "application/merge-patch+json", patch);
    }
    if (answer.code >= 300) throw new Error(`the API answered ${answer.code}: ${answer.body}`);
  }

  async #send(method, path, type, object) {
    const outgoing = request(new URL(`/api/v1/${path}`, this.#apiUrl), {
      method,
      headers: { "content-type": type },
      secureContext: this.#secureContext,
      // A pool does not tell contexts apart, and would lend one host's connection to another.
      agent: false,
      signal: AbortSignal.timeout(requestMilliseconds),
    });
    // After the headers, a failure shows in the body too.
    outgoing.on("error", () => undefined).end(JSON.stringify(object));
    const [response] = await once(outgoing, "response");
    return { code: response.statusCode, body: await text(response) };
  }
}
