// What Pulumi always shows of an object, and so must not be made of a secret.
import { isMap } from "../../../spec/index.ts";
import type { Hook } from "../hooks/hook.ts";
import { addedByProvider, childOf } from "./differences.ts";

export interface Renderings {
  /** The release's namespace. */
  readonly namespace: string;
  readonly withStandIns: readonly (readonly Hook[])[];
  /** Rendered like `withStandIns`, but with the real secret values. */
  readonly real: () => Promise<readonly Hook[]>;
  readonly madeUpWords: (text: string) => string[];
}

interface Exposed {
  readonly place: string;
  readonly text: string;
}

/** The name is in the resource's URN, and of a Secret the provider hides nothing but the data. */
function exposedOf(object: Hook, releaseNamespace: string): Exposed[] {
  const { kind, metadata } = object;
  const entries = ["labels", "annotations"].flatMap((field) => {
    const map = childOf(metadata, field);
    return Object.entries(kind === "Secret" && isMap(map) ? map : {})
      .filter(([key]) => key !== addedByProvider)
      .map((entry) => [field, entry.join(" ")]);
  });
  return [
    ["name", metadata.name],
    ["namespace", metadata.namespace === releaseNamespace ? "" : metadata.namespace],
    ["type", kind === "Secret" && childOf(object, "type")],
    ...entries,
  ].flatMap(([field, text]) =>
    typeof text === "string" && text ? [{ place: `the ${String(field)} of a ${kind}`, text }] : [],
  );
}

/** Returns the check, which says where an object would show something made of a secret value. */
export function exposureIn(renderings: Renderings): (object: Hook) => Promise<string | undefined> {
  const { namespace, withStandIns, real, madeUpWords } = renderings;
  const allOf = (objects: readonly Hook[]): Exposed[] =>
    objects.flatMap((object) => exposedOf(object, namespace));
  const isIn = (all: readonly Exposed[], { place, text }: Exposed): boolean =>
    all.some((each) => each.place === place && each.text === text);
  const open = allOf(withStandIns.flat());

  return async (object) => {
    const candidates = allOf([object]).filter((each) => !isIn(open, each));
    if (candidates.length === 0) return undefined;
    // Random and looked-up values differ in this second rendering, which rules them out.
    const repeated = allOf(await real());
    const variesWithSecrets = ({ place }: Exposed): boolean =>
      open.some((each) => each.place === place && !isIn(repeated, each));
    return candidates
      .filter((each) => isIn(repeated, each))
      .find((each) => madeUpWords(each.text).length > 0 || variesWithSecrets(each))?.place;
  };
}
