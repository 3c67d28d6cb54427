// The ConfigMap that lists the stack's objects. Each snapshot so says which of its objects were the
// stack's, also to a stack that has no state.
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import type { Send } from "../../cluster/api-request.ts";
import { fromJsonText, isMap } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";
import { Client } from "./client.ts";
import { keyOf } from "./identity.ts";

const entry = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    namespace: z.string().optional(),
    /** Missing until the run that creates the object has ended. */
    uid: z.string().optional(),
  }),
  manager: z.string().optional(),
});
export const entries = z.array(entry);

const content = z.object({
  /** False until a run has ended, and so for a snapshot of a release that kept no inventory. */
  isComplete: z.boolean(),
  /** The requests for a restore after which the objects were brought up to date. */
  restores: z.array(z.string()),
  objects: entries,
});

export type Entry = ApiObject & { readonly manager?: string };
export type Content = Omit<z.output<typeof content>, "objects"> & {
  readonly objects: readonly Entry[];
};

export function entryOf({ apiVersion, kind, metadata }: ApiObject, manager?: string): Entry {
  const { name, namespace, uid } = metadata;
  return {
    apiVersion,
    kind,
    metadata: { name, ...(namespace && { namespace }), ...(typeof uid === "string" && { uid }) },
    ...(manager && { manager }),
  };
}

const configMap = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "keelson-objects", namespace: "kube-system" },
};

export class Inventory {
  readonly #client: Client;
  readonly #serially = pLimit(1);
  #stored: Content;
  #wanted: Content;

  private constructor(client: Client, stored: Content) {
    this.#client = client;
    this.#stored = this.#wanted = stored;
  }

  /** A missing or damaged inventory lists nothing. */
  static async read(send: Send): Promise<Inventory> {
    const client = new Client(send);
    const { data } = { ...(await client.get(configMap)) };
    const none = { isComplete: false, restores: [], objects: [] };
    const stored = content.safeParse(fromJsonText(isMap(data) ? data.inventory : undefined));
    return new Inventory(client, stored.data ?? none);
  }

  get content(): Content {
    return this.#wanted;
  }

  add(added: Entry): Promise<void> {
    const others = this.#wanted.objects.filter((each) => keyOf(each) !== keyOf(added));
    return this.write({ ...this.#wanted, objects: [...others, added] });
  }

  /** Queued writes are merged into one request. */
  write({ isComplete, restores, objects }: Content): Promise<void> {
    const sorted = objects.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    this.#wanted = { isComplete, restores: [...new Set(restores)].sort(), objects: sorted };
    return this.#serially(async () => {
      const wanted = this.#wanted;
      if (isDeepStrictEqual(wanted, this.#stored)) return;
      const data = { inventory: JSON.stringify(wanted) };
      await this.#client.apply({ ...configMap, data }, "keelson");
      this.#stored = wanted;
    });
  }
}
