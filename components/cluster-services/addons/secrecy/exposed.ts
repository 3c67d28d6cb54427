// What Pulumi always shows of an object, and so must not be made of a secret.
import { isMap } from "../../../spec/index.ts";
import type { Hook } from "../hooks/hook.ts";
import { addedByProvider, childOf } from "./differences.ts";

export interface Renderings {
  /** The release's. */
  readonly namespace: string;
  readonly withStandIns: readonly (readonly Hook[])[];
  /** With the secret values, but otherwise rendered like those. */
  readonly real: () => Promise<readonly Hook[]>;
  readonly madeUpWords: (text: string) => string[];
}

interface Exposed {
  readonly place: string;
  readonly text: string;
}

/** The name is in the resource's URN, and of a Secret the provider hides nothing but the data. */
function exposedOf(object: Hook, releases: string): Exposed[] {
  const { kind, metadata } = object;
  const notes = ["labels", "annotations"].flatMap((field) => {
    const map = childOf(metadata, field);
    return Object.entries(kind === "Secret" && isMap(map) ? map : {})
      .filter(([key]) => key !== addedByProvider)
      .map((entry) => [field, entry.join(" ")]);
  });
  return [
    ["name", metadata.name],
    ["namespace", metadata.namespace === releases ? "" : metadata.namespace],
    ["type", kind === "Secret" && childOf(object, "type")],
    ...notes,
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
    const suspects = allOf([object]).filter((each) => !isIn(open, each));
    if (suspects.length === 0) return undefined;
    // What is random or looked up comes out otherwise there.
    const repeated = allOf(await real());
    const hasRival = ({ place }: Exposed): boolean =>
      open.some((each) => each.place === place && !isIn(repeated, each));
    return suspects
      .filter((each) => isIn(repeated, each))
      .find((each) => madeUpWords(each.text).length > 0 || hasRival(each))?.place;
  };
}
