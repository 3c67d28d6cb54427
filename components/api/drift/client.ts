// The few calls to the API that the survey and the repair make.
import { isMap } from "../../spec/index.ts";
import { type ApiObject, plain } from "./applied.ts";

export interface Request {
  readonly method: "GET" | "PATCH" | "DELETE";
  readonly path: string;
  readonly contentType?: string;
  readonly body?: string;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** Fails with `NoAnswer` if the API was not reached. */
export type Send = (request: Request) => Promise<Answer>;

/** Its message quotes nothing of an object. */
export class ApiError extends Error {}
export class NoAnswer extends ApiError {}

export class Rejection extends ApiError {
  readonly status: number;
  /** The API's own sentence, which may quote secret values. */
  readonly explanation: string;

  constructor({ status, text }: Answer) {
    const { reason, message } = parse(text);
    super(`the API answered ${status}${typeof reason === "string" ? ` ${reason}` : ""}`);
    this.status = status;
    this.explanation = typeof message === "string" ? message : "";
  }
}

function parse(text: string): Record<string, unknown> {
  try {
    const value = plain(JSON.parse(text));
    return isMap(value) ? value : {};
  } catch {
    // The parser's message would quote the text.
    return {};
  }
}

interface Served {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

/** It remembers which kinds the API serves, so make a new one once that may have changed. */
export class Client {
  readonly #send: Send;
  readonly #served = new Map<string, Promise<readonly Served[]>>();

  constructor(send: Send) {
    this.#send = send;
  }

  async get(object: ApiObject): Promise<ApiObject | undefined> {
    return (await this.#find(await this.#pathOf(object))) as ApiObject | undefined;
  }

  /** Server-side apply, which takes over the fields that conflict. */
  async apply(object: ApiObject, manager: string, isDryRun = false): Promise<ApiObject> {
    const query = `force=true&${isDryRun ? "dryRun=All&" : ""}`;
    return this.#patch(object, "apply-patch+yaml", manager, object, query);
  }

  async merge(object: ApiObject, manager: string, patch: unknown): Promise<ApiObject> {
    return this.#patch(object, "merge-patch+json", manager, patch);
  }

  async delete(object: ApiObject): Promise<void> {
    await this.#ask({ method: "DELETE", path: await this.#pathOf(object) });
  }

  async #patch(
    object: ApiObject,
    type: string,
    manager: string,
    patch: unknown,
    query = "",
  ): Promise<ApiObject> {
    const path = `${await this.#pathOf(object)}?${query}fieldManager=${encodeURIComponent(manager)}`;
    const [contentType, body] = [`application/${type}`, JSON.stringify(patch)];
    return (await this.#ask({ method: "PATCH", path, contentType, body })) as ApiObject;
  }

  async #ask(request: Request): Promise<Record<string, unknown>> {
    const answer = await this.#send(request);
    const body = parse(answer.text);
    if (answer.status >= 300 || body.kind === undefined) throw new Rejection(answer);
    return body;
  }

  async #find(path: string): Promise<Record<string, unknown> | undefined> {
    try {
      return await this.#ask({ method: "GET", path });
    } catch (error) {
      if (error instanceof Rejection && error.status === 404) return undefined;
      throw error;
    }
  }

  async #pathOf({ apiVersion, kind, metadata }: ApiObject): Promise<string> {
    const root = `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;
    const all =
      this.#served.get(root) ??
      this.#find(root).then((list) => (list?.resources ?? []) as readonly Served[]);
    this.#served.set(root, all);
    const served = (await all).find((each) => each.kind === kind && !each.name.includes("/"));
    if (!served) throw new ApiError(`the API does not serve its kind in ${apiVersion}`);
    // Charts write an empty namespace for the default.
    const namespace = [metadata.namespace, "default"].find(Boolean) ?? "";
    const scope = served.namespaced ? `/namespaces/${encodeURIComponent(namespace)}` : "";
    return `${root}${scope}/${served.name}/${encodeURIComponent(metadata.name)}`;
  }
}
