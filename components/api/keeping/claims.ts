// Matches what a run declares with what the state holds, by object and not by resource.
import { refusal } from "../../engine/pulumi/refusal.ts";
import type { ApiObject } from "../drift/applied.ts";
import { kindOf } from "./policy.ts";
import { describe, isSameObject, namespaceOf, type Stored } from "./stored.ts";

export interface Claim {
  /** The resource that this one continues. */
  readonly earlier: Stored | undefined;
  readonly hasMoved: boolean;
  /** All that stood for the object: a manifest and a chart may both declare it. */
  readonly stored: readonly Stored[];
  /** Neither the state nor another resource of this run has the object. */
  readonly isNew: boolean;
}

export class Claims {
  readonly declared: ApiObject[] = [];
  readonly #stored: readonly Stored[];
  readonly #claimed = new Set<Stored>();
  readonly #byResource = new Map<string, Claim>();

  constructor(stored: readonly Stored[]) {
    this.#stored = stored;
  }

  /** `types` and `name` are the resource's. The engine may ask more than once for one of them. */
  claim(object: ApiObject, types: readonly string[], name: string): Claim {
    const key = [...types, name].join();
    const known = this.#byResource.get(key);
    if (known) return known;

    const stored = this.#stored.filter(({ accepted }) => isSameObject(accepted, object));
    const own = stored.find((each) => [...each.types, each.resource].join() === key);
    if (own && this.#claimed.has(own)) {
      throw refusal(
        `${describe(own.accepted)} is declared twice, by a chart and by a manifest or another chart. Keep one.`,
      );
    }
    const earlier = own ?? stored.find((each) => !this.#claimed.has(each));
    const isRepeat = this.declared.some(
      (other) =>
        other.metadata.name === object.metadata.name &&
        kindOf(other) === kindOf(object) &&
        namespaceOf(other) === namespaceOf(object),
    );
    const isNew = stored.length === 0 && !isRepeat;
    const claim = { earlier, hasMoved: earlier !== own, stored, isNew };
    if (earlier) this.#claimed.add(earlier);
    this.declared.push(object);
    this.#byResource.set(key, claim);
    return claim;
  }

  isDeclared(served: ApiObject): boolean {
    return this.declared.some((object) => isSameObject(served, object));
  }

  /** The resources that Pulumi deletes at the end, unless more are declared. */
  get leaving(): Stored[] {
    return this.#stored.filter((each) => !this.#claimed.has(each));
  }
}
