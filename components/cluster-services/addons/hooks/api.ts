// The calls to the API that hooks need.
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, type ApiResource, discoveryPath } from "../../../cluster/api-request.ts";
import {
  deletion,
  poll,
  type Request,
  resourcePath,
  type Send,
} from "../../../cluster/api-request.ts";
import { fromJsonText, isMap } from "../../../spec/index.ts";
import { describe, namespaceOf } from "../../../workload/api-object.ts";
import { HookError } from "./error.ts";
import type { Hook } from "./hook.ts";

export interface LiveObject extends Hook {
  readonly metadata: Hook["metadata"] & {
    readonly name: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly creationTimestamp: string;
    readonly managedFields?: readonly { readonly manager: string }[];
  };
  readonly data?: Readonly<Record<string, string>>;
  readonly status?: { readonly phase?: string };
}

export const fieldManager = "keelson-hooks";
const attempts = 6;

export const isAppliedByPulumi = ({ metadata: { managedFields = [] } }: LiveObject): boolean =>
  managedFields.some(({ manager }) => /^(pulumi-kubernetes|keelson-restore)/.test(manager));

export class Api {
  readonly #send: Send;
  readonly #served = new Map<string, ApiResource>();
  /** Between retries and between polls, in milliseconds. */
  readonly #pause: number;

  constructor(send: Send, pause = 500) {
    this.#send = send;
    this.#pause = pause;
  }

  /** Without a name, gets the list of that kind, as Helm's `lookup` does. */
  async get<Found = LiveObject>(object: Hook, query = ""): Promise<Found | undefined> {
    const path = await this.#pathOf(object);
    if (path === undefined) return undefined;
    const answer = await this.#request({ method: "GET", path: path + query });
    return answer.status === 404
      ? undefined
      : (bodyOf(answer, `read ${describe(object)}`) as Found);
  }

  async create(object: Hook): Promise<LiveObject> {
    const all = await this.#pathOf({ ...object, metadata: { namespace: namespaceOf(object) } });
    const path = `${requireServed(all, object)}?fieldManager=${fieldManager}`;
    const [contentType, body] = ["application/json", JSON.stringify(object)];
    const answer = await this.#request({ method: "POST", path, contentType, body });
    // The previous attempt may have created the object, and lost its answer.
    const created = answer.status === 409 && answer.isRetry ? await this.get(object) : undefined;
    return created ?? (bodyOf(answer, `create ${describe(object)}`) as LiveObject);
  }

  async patch(object: Hook, type: "apply-patch+yaml" | "merge-patch+json"): Promise<void> {
    const force = type === "apply-patch+yaml" ? "&force=true" : "";
    const path = `${requireServed(await this.#pathOf(object), object)}?fieldManager=${fieldManager}${force}`;
    const [contentType, body] = [`application/${type}`, JSON.stringify(object)];
    bodyOf(
      await this.#request({ method: "PATCH", path, contentType, body }),
      `write ${describe(object)}`,
    );
  }

  /** A conflict means that the object is gone, and another has its name. */
  async delete(object: LiveObject): Promise<void> {
    const path = requireServed(await this.#pathOf(object), object);
    const answer = await this.#request(deletion(path, object.metadata.uid));
    if (![404, 409].includes(answer.status)) bodyOf(answer, `delete ${describe(object)}`);
  }

  /** A deleted object's final state, from a watch since its last known resourceVersion. */
  async lastStateOf(object: LiveObject): Promise<LiveObject> {
    const { name, namespace, uid, resourceVersion } = object.metadata;
    const all = requireServed(await this.#pathOf({ ...object, metadata: { namespace } }), object);
    const fieldSelector = `metadata.name=${name}`;
    const query = new URLSearchParams({
      watch: "1",
      timeoutSeconds: "2",
      resourceVersion,
      fieldSelector,
    });
    const { text } = await this.#request({ method: "GET", path: `${all}?${query.toString()}` });
    const states = text
      .split("\n")
      .map(fromJsonText)
      .flatMap((event) =>
        isMap(event) && isMap(event.object) ? [event.object as unknown as LiveObject] : [],
      );
    return states.findLast(({ metadata }) => metadata.uid === uid) ?? object;
  }

  /** Undefined if the container has not started, or its node does not answer. */
  async logOf(pod: LiveObject, container: string, lines: number): Promise<string | undefined> {
    const path = `${requireServed(await this.#pathOf(pod), pod)}/log?container=${container}&tailLines=${lines}`;
    const answer = await this.#send({ method: "GET", path }).catch(() => undefined);
    return answer?.status === 200 ? answer.text : undefined;
  }

  /** Returns false on timeout. */
  until(seconds: number, isDone: () => Promise<boolean>): Promise<boolean> {
    return poll(seconds, isDone, this.#pause);
  }

  async #request(request: Request): Promise<Answer & { isRetry: boolean }> {
    for (let attempt = 1; ; attempt++) {
      const answer = await this.#send(request).catch((error: unknown) => {
        if (attempt < attempts) return undefined;
        throw new HookError(`${(error as Error).message}. Run pulumi up again once it does.`);
      });
      if (answer && (attempt === attempts || !isTransient(answer))) {
        return { ...answer, isRetry: attempt > 1 };
      }
      await sleep(this.#pause * attempt);
    }
  }

  async #pathOf(object: Hook): Promise<string | undefined> {
    const { apiVersion, kind, metadata } = object;
    const root = discoveryPath(apiVersion);
    // A kind that is missing is asked for again, since a hook may have brought it since.
    if (!this.#served.has(`${root} ${kind}`)) {
      const answer = await this.#request({ method: "GET", path: root });
      if (answer.status === 404) return undefined;
      const { resources = [] } = bodyOf(answer, `list ${apiVersion}`) as {
        resources?: ApiResource[];
      };
      for (const each of resources.filter(({ name }) => !name.includes("/"))) {
        this.#served.set(`${root} ${each.kind}`, each);
      }
    }
    const type = this.#served.get(`${root} ${kind}`);
    if (type === undefined) return undefined;
    const namespace = metadata.name ? namespaceOf(object) : metadata.namespace;
    return resourcePath(apiVersion, type, { namespace, name: metadata.name });
  }
}

/** A new namespace gets its default ServiceAccount a moment later. */
const isTransient = ({ status, text }: Answer): boolean =>
  status === 429 ||
  status >= 500 ||
  (status === 403 && text.includes("looking up service account"));

function requireServed(path: string | undefined, object: Hook): string {
  if (path !== undefined) return path;
  throw new HookError(
    `${describe(object)} cannot be made, since the API does not serve that kind in ${object.apiVersion}. Name the add-on that brings it in this one's "after".`,
  );
}

function bodyOf({ status, text }: Answer, attempt: string): unknown {
  const body = fromJsonText(text);
  if (status < 300 && isMap(body)) return body;
  const reason = isMap(body) && typeof body.message === "string" ? `: ${body.message}` : "";
  throw new HookError(`the API refused to ${attempt}, with status ${status}${reason}.`);
}
