// The few calls to the API that the survey and the repair make.
import type { Answer, Request, Send } from "../../cluster/api-request.ts";
import { isMap } from "../../spec/index.ts";
import { type ApiObject, plain } from "./applied.ts";
import { groupOf } from "./identity.ts";

/** Its message quotes nothing of an object. */
export class ApiError extends Error {}
/** What a `Send` fails with if the API was not reached. */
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

type Kind = Pick<ApiObject, "apiVersion" | "kind">;

const rootOf = (apiVersion: string): string =>
  `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;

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

  /** Its version may have been retired since. If its whole kind is gone, so is the object. */
  async getInAnyVersion(object: ApiObject): Promise<ApiObject | undefined> {
    if (await this.serves(object)) return this.get(object);
    const group = groupOf(object);
    const { versions = [] } = (group ? await this.#find(`/apis/${group}`) : undefined) ?? {};
    for (const { groupVersion } of versions as readonly { groupVersion: string }[]) {
      const other = { ...object, apiVersion: groupVersion };
      if (await this.serves(other)) return this.get(other);
    }
    return undefined;
  }

  /** In all namespaces. */
  async list(apiVersion: string, kind: string, fieldSelector = ""): Promise<ApiObject[]> {
    const { name } = await this.#requireKind({ apiVersion, kind });
    const path = `${rootOf(apiVersion)}/${name}?fieldSelector=${encodeURIComponent(fieldSelector)}`;
    const { items = [] } = await this.#ask({ method: "GET", path });
    return (items as readonly ApiObject[]).map((item) => ({ ...item, apiVersion, kind }));
  }

  async serves(object: Kind): Promise<boolean> {
    return (await this.#kindOf(object)) !== undefined;
  }

  /** The manifest with the namespace that the API gives it, or with none. */
  async locate(manifest: ApiObject): Promise<ApiObject> {
    const { namespace, ...metadata } = manifest.metadata;
    if (!(await this.#requireKind(manifest)).namespaced) return { ...manifest, metadata };
    // Charts write an empty namespace for the default.
    const written = [namespace, "default"].find(Boolean) ?? "";
    return { ...manifest, metadata: { ...metadata, namespace: written } };
  }

  /** Server-side apply, which takes over the fields that conflict. */
  async apply(object: ApiObject, manager: string, isDryRun = false): Promise<ApiObject> {
    const query = `force=true&${isDryRun ? "dryRun=All&" : ""}`;
    return this.#patch(object, "apply-patch+yaml", manager, object, query);
  }

  async merge(object: ApiObject, manager: string, patch: unknown): Promise<ApiObject> {
    return this.#patch(object, "merge-patch+json", manager, patch);
  }

  /** Just the object that was read, and not a later one of its name. One that is gone is no fault. */
  async delete(live: ApiObject): Promise<void> {
    // By default a Job would leave its pods behind.
    const options = { propagationPolicy: "Background", preconditions: { uid: live.metadata.uid } };
    const request = { contentType: "application/json", body: JSON.stringify(options) };
    const answer = await this.#send({
      method: "DELETE",
      path: await this.#pathOf(live),
      ...request,
    });
    if (answer.status >= 300 && answer.status !== 404) throw new Rejection(answer);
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

  async #kindOf({ apiVersion, kind }: Kind): Promise<Served | undefined> {
    const root = rootOf(apiVersion);
    const all =
      this.#served.get(root) ??
      this.#find(root).then((list) => (list?.resources ?? []) as readonly Served[]);
    this.#served.set(root, all);
    return (await all).find((each) => each.kind === kind && !each.name.includes("/"));
  }

  async #requireKind(object: Kind): Promise<Served> {
    const served = await this.#kindOf(object);
    if (!served) throw new ApiError(`the API does not serve its kind in ${object.apiVersion}`);
    return served;
  }

  async #pathOf(object: ApiObject): Promise<string> {
    const served = await this.#requireKind(object);
    const { name, namespace } = (await this.locate(object)).metadata;
    const scope = namespace === undefined ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
    return `${rootOf(object.apiVersion)}${scope}/${served.name}/${encodeURIComponent(name)}`;
  }
}
