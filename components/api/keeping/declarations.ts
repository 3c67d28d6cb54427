// Matches what a run declares with what the state holds, by object and not by resource.
import { refusal } from "../../engine/pulumi/refusal.ts";
import { type ApiObject, describe, groupKindOf, namespaceOf } from "../../workload/api-object.ts";
import type { Applied } from "../drift/applied.ts";
import { isSameObject } from "../drift/identity.ts";

export interface Match {
  /** The resource in the state that this declaration continues. */
  readonly earlier: Applied | undefined;
  readonly hasMoved: boolean;
  /** Every resource of the object in the state: a manifest and a chart may both declare it. */
  readonly stored: readonly Applied[];
  /** Neither the state nor another resource of this run has the object. */
  readonly isNew: boolean;
}

export class Declarations {
  readonly declared: ApiObject[] = [];
  readonly #stored: readonly Applied[];
  readonly #matched = new Set<Applied>();
  readonly #byResource = new Map<string, Match>();

  constructor(stored: readonly Applied[]) {
    this.#stored = stored;
  }

  /** `types` and `name` are the resource's. The engine may ask more than once for one of them. */
  add(object: ApiObject, types: readonly string[], name: string): Match {
    const key = [...types, name].join();
    const known = this.#byResource.get(key);
    if (known) return known;

    const stored = this.#stored.filter(({ accepted }) => isSameObject(accepted, object));
    const own = stored.find((each) => [...each.types, each.resource].join() === key);
    if (own && this.#matched.has(own)) {
      throw refusal(
        `${describe(own.accepted)} is declared twice, by a chart and by a manifest or another chart. Keep one.`,
      );
    }
    const earlier = own ?? stored.find((each) => !this.#matched.has(each));
    const isRepeat = this.declared.some(
      (other) =>
        other.metadata.name === object.metadata.name &&
        groupKindOf(other) === groupKindOf(object) &&
        namespaceOf(other) === namespaceOf(object),
    );
    const isNew = stored.length === 0 && !isRepeat;
    const match = { earlier, hasMoved: earlier !== own, stored, isNew };
    if (earlier) this.#matched.add(earlier);
    this.declared.push(object);
    this.#byResource.set(key, match);
    return match;
  }

  isDeclared(live: ApiObject): boolean {
    return this.declared.some((object) => isSameObject(live, object));
  }

  /** The resources that Pulumi deletes at the end, unless more are declared. */
  get leaving(): Applied[] {
    return this.#stored.filter((each) => !this.#matched.has(each));
  }
}
