import { z } from "zod";
import type { Revocation } from "./certificates.ts";
import type { Event } from "./events.ts";
import type { ObjectChange } from "./objects.ts";
import type { Step } from "./preview.ts";

interface Named {
  readonly kind: string;
  readonly name: string;
}

/** All that a run takes away. */
export interface Deletions {
  readonly nodes: readonly string[];
  /** Those that hold data or other objects come first. */
  readonly objects: readonly Named[];
  /** The kinds are `user`, `certificate` and `bootstrap token`. */
  readonly access: readonly Named[];
  /** Resources of a program that are not Keelson's. The kind is their type. */
  readonly others: readonly Named[];
}

const holdingData = [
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
export function objectsDeletedByName(steps: readonly Step[], events: readonly Event[]): Named[] {
  const named = steps
    .filter(({ isOurs, name }) => isOurs && name.endsWith("/object-deletions"))
    .flatMap(({ after }) => record.safeParse(after.input).data?.objects ?? []);
  return events.some(({ kind }) => kind === "delete-vpa-crds") ? [...named, ...vpaCrds] : named;
}

interface Changes {
  readonly revocations: readonly Revocation[];
  readonly goneNodes: readonly string[];
  readonly objects: readonly ObjectChange[];
  readonly others: readonly Step[];
}

export function deletionsOf({ revocations, goneNodes, objects, others }: Changes): Deletions {
  const holdsData = ({ kind }: Named): boolean => holdingData.includes(kind);
  // What such an object held does not come back with its successor.
  const deleted = objects
    .filter((each) => each.change === "deleted" || (each.change === "replaced" && holdsData(each)))
    .map(({ kind, name }) => ({ kind, name }))
    .sort((a, b) => Number(holdsData(b)) - Number(holdsData(a)));
  return {
    nodes: goneNodes,
    objects: deleted,
    access: [...revocations.flatMap(removedHolder), ...deleted.flatMap(removedToken)],
    others: others
      .filter(({ op, isRetained }) => op === "delete" && !isRetained)
      .map(({ type, name }) => ({ kind: type, name })),
  };
}

function removedHolder({ kind, name, reason }: Revocation): Named[] {
  return reason === "removed" && kind !== "node" ? [{ kind, name }] : [];
}

function removedToken({ kind, name }: Named): Named[] {
  const [, id] = /^kube-system\/bootstrap-token-(\w+)$/.exec(name) ?? [];
  return kind === "Secret" && id ? [{ kind: "bootstrap token", name: id }] : [];
}
