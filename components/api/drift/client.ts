// The few calls to the API that the survey and the repair make.
import { type Answer, type ApiResource, discoveryPath } from "../../cluster/api-request.ts";
import { deletion, type Request, resourcePath, type Send } from "../../cluster/api-request.ts";
import { fromJsonText, isMap } from "../../spec/index.ts";
import {
  type ApiObject,
  groupOf,
  namespaceOf,
  withoutNamespace,
} from "../../workload/api-object.ts";
import { plain } from "./applied.ts";

/** The message quotes no part of an object, since objects may hold secrets. */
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

/** Whether the API refused an edit because the field cannot change in place. */
export const isImmutable = (error: unknown): boolean =>
  error instanceof Rejection &&
  error.status === 422 &&
  /immutable|cannot change|may not change|updates to .* forbidden/i.test(error.explanation);

/** Rethrows any error but an `ApiError`. */
export function reasonOf(error: unknown): string {
  if (error instanceof ApiError) return error.message;
  throw error;
}

function parse(text: string): Record<string, unknown> {
  const value = plain(fromJsonText(text));
  return isMap(value) ? value : {};
}

type Kind = Pick<ApiObject, "apiVersion" | "kind">;

/** A client caches discovery, so make a new one when the served kinds may have changed. */
export class Client {
  readonly #send: Send;
  readonly #served = new Map<string, Promise<readonly ApiResource[]>>();

  constructor(send: Send) {
    this.#send = send;
  }

  async get(object: ApiObject): Promise<ApiObject | undefined> {
    return (await this.#find(await this.#pathOf(object))) as ApiObject | undefined;
  }

  /** Also tries the group's other versions, since the object's may no longer be served. */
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
    const list = resourcePath(apiVersion, await this.#requireKind({ apiVersion, kind }));
    const path = `${list}?fieldSelector=${encodeURIComponent(fieldSelector)}`;
    const { items = [] } = await this.#ask({ method: "GET", path });
    return (items as readonly ApiObject[]).map((item) => ({ ...item, apiVersion, kind }));
  }

  async serves(object: Kind): Promise<boolean> {
    return (await this.#kindOf(object)) !== undefined;
  }

  /** The manifest with its effective namespace, or without one if its kind is cluster-scoped. */
  async locate(manifest: ApiObject): Promise<ApiObject> {
    if (!(await this.#requireKind(manifest)).namespaced) return withoutNamespace(manifest);
    return { ...manifest, metadata: { ...manifest.metadata, namespace: namespaceOf(manifest) } };
  }

  /** Server-side apply, which takes over the fields that conflict. */
  async apply(object: ApiObject, manager: string, isDryRun = false): Promise<ApiObject> {
    const query = `force=true&${isDryRun ? "dryRun=All&" : ""}`;
    return this.#patch(object, "apply-patch+yaml", manager, object, query);
  }

  async merge(object: ApiObject, manager: string, patch: unknown): Promise<ApiObject> {
    return this.#patch(object, "merge-patch+json", manager, patch);
  }

  /** Replaces managedFields, unless the object has changed since `live` was read. */
  async setOwners(live: ApiObject, manager: string, managedFields: object[]): Promise<void> {
    const { resourceVersion } = live.metadata;
    await this.merge(live, manager, { metadata: { resourceVersion, managedFields } });
  }

  /** Ignores a 404. */
  async delete(live: ApiObject): Promise<void> {
    const answer = await this.#send(deletion(await this.#pathOf(live), live.metadata.uid));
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

  async #kindOf({ apiVersion, kind }: Kind): Promise<ApiResource | undefined> {
    const root = discoveryPath(apiVersion);
    const all =
      this.#served.get(root) ??
      this.#find(root).then((list) => (list?.resources ?? []) as readonly ApiResource[]);
    this.#served.set(root, all);
    return (await all).find((each) => each.kind === kind && !each.name.includes("/"));
  }

  async #requireKind(object: Kind): Promise<ApiResource> {
    const served = await this.#kindOf(object);
    if (!served) throw new ApiError(`the API does not serve its kind in ${object.apiVersion}`);
    return served;
  }

  async #pathOf(object: ApiObject): Promise<string> {
    const metadata = { name: object.metadata.name, namespace: namespaceOf(object) };
    return resourcePath(object.apiVersion, await this.#requireKind(object), metadata);
  }
}
