import { z } from "zod";
import type { Revocation } from "./certificates.ts";
import type { Event } from "./events.ts";
import type { KindAndName, ObjectChange } from "./objects.ts";
import { ownSteps, type Step } from "./preview.ts";

/** All that a run deletes. */
export interface Deletions {
  readonly nodes: readonly string[];
  /** Objects that hold data or other objects come first. */
  readonly objects: readonly KindAndName[];
  /** The kinds are `user`, `certificate` and `bootstrap token`. */
  readonly access: readonly KindAndName[];
  /** Resources of a program that are not Keelson's. The kind is their type. */
  readonly others: readonly KindAndName[];
}

const kindsWithData = [
  "Namespace",
  "CustomResourceDefinition",
  "PersistentVolume",
  "PersistentVolumeClaim",
];
const vpaCrds = ["verticalpodautoscalers", "verticalpodautoscalercheckpoints"].map((plural) => ({
  kind: "CustomResourceDefinition",
  name: `${plural}.autoscaling.k8s.io`,
}));
const record = z.object({ objects: z.array(z.object({ kind: z.string(), name: z.string() })) });

/** The objects that no step of their own deletes. */
export function objectsDeletedByName(
  steps: readonly Step[],
  events: readonly Event[],
): KindAndName[] {
  const named = ownSteps(steps, "/object-deletions").flatMap(
    ({ after }) => record.safeParse(after.input).data?.objects ?? [],
  );
  return events.some(({ kind }) => kind === "delete-vpa-crds") ? [...named, ...vpaCrds] : named;
}

export function deletionsOf(
  nodes: readonly string[],
  objects: readonly ObjectChange[],
  revocations: readonly Revocation[],
  others: readonly Step[],
): Deletions {
  const holdsData = ({ kind }: KindAndName): boolean => kindsWithData.includes(kind);
  // Replacing an object that holds data loses the data.
  const deleted = objects
    .filter((each) => each.change === "deleted" || (each.change === "replaced" && holdsData(each)))
    .map(({ kind, name }) => ({ kind, name }))
    .sort((a, b) => Number(holdsData(b)) - Number(holdsData(a)));
  return {
    nodes,
    objects: deleted,
    access: [...revocations.flatMap(removedHolder), ...deleted.flatMap(removedToken)],
    others: others
      .filter(({ op, isRetained }) => op === "delete" && !isRetained)
      .map(({ type, name }) => ({ kind: type, name })),
  };
}

function removedHolder({ kind, name, reason }: Revocation): KindAndName[] {
  return reason === "removed" && kind !== "node" ? [{ kind, name }] : [];
}

function removedToken({ kind, name }: KindAndName): KindAndName[] {
  const [, id] = /^kube-system\/bootstrap-token-(\w+)$/.exec(name) ?? [];
  return kind === "Secret" && id ? [{ kind: "bootstrap token", name: id }] : [];
}
