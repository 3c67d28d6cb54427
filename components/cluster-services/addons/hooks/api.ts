// The calls to the API that hooks need.
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Request, Send } from "../../../cluster/api-request.ts";
import { fromJsonText, isMap } from "../../../spec/index.ts";
import { HookError } from "./error.ts";
import { describe, type Hook } from "./hook.ts";

export interface LiveObject extends Hook {
  readonly metadata: Hook["metadata"] & {
    readonly name: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly creationTimestamp: string;
    readonly managedFields?: readonly { readonly manager: string }[];
  };
  readonly data?: Readonly<Record<string, string>>;
  readonly status?: {
    readonly phase?: string;
    readonly conditions?: readonly Condition[];
  };
}

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

interface Served {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export const fieldManager = "keelson-hooks";
const attempts = 6;

export const conditionOf = (object: LiveObject | undefined, type: string): Condition | undefined =>
  object?.status?.conditions?.find((each) => each.type === type && each.status === "True");

export const isAppliedByPulumi = ({ metadata: { managedFields = [] } }: LiveObject): boolean =>
  managedFields.some(({ manager }) => /^(pulumi-kubernetes|keelson-restore)/.test(manager));

export class Api {
  readonly #send: Send;
  readonly #served = new Map<string, Served>();
  /** Between two tries or looks, in milliseconds. */
  readonly #pause: number;

  constructor(send: Send, pause = 500) {
    this.#send = send;
    this.#pause = pause;
  }

  /** Without a name, it gets the list of that kind, as Helm's `lookup` does. */
  async get<Found = LiveObject>(object: Hook, query = ""): Promise<Found | undefined> {
    const path = await this.#pathOf(object);
    if (path === undefined) return undefined;
    const answer = await this.#ask({ method: "GET", path: path + query });
    return answer.status === 404
      ? undefined
      : (bodyOf(answer, `read ${describe(object)}`) as Found);
  }

  async create(object: Hook): Promise<LiveObject> {
    const all = await this.#pathOf({ ...object, metadata: { namespace: namespaceOf(object) } });
    const path = `${served(all, object)}?fieldManager=${fieldManager}`;
    const [contentType, body] = ["application/json", JSON.stringify(object)];
    const answer = await this.#ask({ method: "POST", path, contentType, body });
    // The try before may have made it, and lost its answer.
    const made = answer.status === 409 && answer.isRepeat ? await this.get(object) : undefined;
    return made ?? (bodyOf(answer, `create ${describe(object)}`) as LiveObject);
  }

  async patch(object: Hook, type: "apply-patch+yaml" | "merge-patch+json"): Promise<void> {
    const force = type === "apply-patch+yaml" ? "&force=true" : "";
    const path = `${served(await this.#pathOf(object), object)}?fieldManager=${fieldManager}${force}`;
    const [contentType, body] = [`application/${type}`, JSON.stringify(object)];
    bodyOf(
      await this.#ask({ method: "PATCH", path, contentType, body }),
      `write ${describe(object)}`,
    );
  }

  /** With what it owns, since a Job would otherwise leave its pods behind. */
  async delete(object: LiveObject): Promise<void> {
    const path = `${served(await this.#pathOf(object), object)}?propagationPolicy=Background`;
    const answer = await this.#ask({ method: "DELETE", path });
    if (answer.status !== 404) bodyOf(answer, `delete ${describe(object)}`);
  }

  /** What became of an object that is gone, from the changes since it was last seen. */
  async lastStateOf(object: LiveObject): Promise<LiveObject> {
    const { name, namespace, uid, resourceVersion } = object.metadata;
    const all = served(await this.#pathOf({ ...object, metadata: { namespace } }), object);
    const fieldSelector = `metadata.name=${name}`;
    const query = new URLSearchParams({
      watch: "1",
      timeoutSeconds: "2",
      resourceVersion,
      fieldSelector,
    });
    const { text } = await this.#ask({ method: "GET", path: `${all}?${query.toString()}` });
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
    const path = `${served(await this.#pathOf(pod), pod)}/log?container=${container}&tailLines=${lines}`;
    const answer = await this.#send({ method: "GET", path }).catch(() => undefined);
    return answer?.status === 200 ? answer.text : undefined;
  }

  /** Whether it came to hold in time. */
  async until(seconds: number, holds: () => Promise<boolean>): Promise<boolean> {
    const deadline = Date.now() + seconds * 1000;
    while (!(await holds())) {
      if (Date.now() > deadline) return false;
      await sleep(this.#pause);
    }
    return true;
  }

  async #ask(request: Request): Promise<Answer & { isRepeat: boolean }> {
    for (let attempt = 1; ; attempt++) {
      const answer = await this.#send(request).catch((error: unknown) => {
        if (attempt < attempts) return undefined;
        throw new HookError(`${(error as Error).message}. Run pulumi up again once it does.`);
      });
      if (answer && (attempt === attempts || !mayPass(answer))) {
        return { ...answer, isRepeat: attempt > 1 };
      }
      await sleep(this.#pause * attempt);
    }
  }

  async #pathOf(object: Hook): Promise<string | undefined> {
    const { apiVersion, kind, metadata } = object;
    const root = `/${apiVersion.includes("/") ? "apis" : "api"}/${encodeURI(apiVersion)}`;
    // A kind that is missing is asked for again, since a hook may have brought it since.
    if (!this.#served.has(`${root} ${kind}`)) {
      const answer = await this.#ask({ method: "GET", path: root });
      if (answer.status === 404) return undefined;
      const { resources = [] } = bodyOf(answer, `list ${apiVersion}`) as { resources?: Served[] };
      for (const each of resources.filter(({ name }) => !name.includes("/"))) {
        this.#served.set(`${root} ${each.kind}`, each);
      }
    }
    const type = this.#served.get(`${root} ${kind}`);
    if (type === undefined) return undefined;
    const namespace = metadata.name ? namespaceOf(object) : metadata.namespace;
    const scope = type.namespaced && namespace ? ["namespaces", namespace] : [];
    const steps = [...scope, type.name, ...(metadata.name ? [metadata.name] : [])];
    return [root, ...steps.map(encodeURIComponent)].join("/");
  }
}

const namespaceOf = ({ metadata }: Hook): string => [metadata.namespace].find(Boolean) ?? "default";

/** A new namespace gets its default account a moment later. */
const mayPass = ({ status, text }: Answer): boolean =>
  status === 429 ||
  status >= 500 ||
  (status === 403 && text.includes("looking up service account"));

function served(path: string | undefined, object: Hook): string {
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
