// Gives each object the alias, the annotations and the retention that its stored state calls for.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput, serialize } from "../../engine/pulumi/internals.ts";
import { reportingRefusals } from "../../engine/pulumi/transform-refusal.ts";
import { annotationOf, type ApiObject } from "../../workload/api-object.ts";
import { isApiObject, plain, typesIn } from "../drift/applied.ts";
import { annotated } from "./annotate.ts";
import type { Match } from "./declarations.ts";
import { findLive } from "./live.ts";
import { earlierManagerOf, isKept, isKeptOnceAdopted, onRemoval } from "./policy.ts";
import { deletionAnnotations, mayBeReplaced, refuseReplacement } from "./replacement.ts";
import { isInAddon, isRetained } from "./stored.ts";
import type { StoredState } from "./stored-state.ts";

const fieldManager = "pulumi.com/patchFieldManager";

export function keepingObjects(run: Promise<StoredState>): pulumi.ResourceTransform {
  const transform: pulumi.ResourceTransform = async ({ custom, type, name, props, opts }) => {
    if (!custom || !type.startsWith("kubernetes:") || !opts.parent) return undefined;
    const object = plain(await serialize(props));
    if (!isApiObject(object)) return undefined;
    const state = await run;
    const types = [...typesIn((await awaitOutput(opts.parent.urn)) ?? ""), type];
    const match = state.declarations.add(object, types, name);
    const ignoresChanges = state.isAsleep || (opts.ignoreChanges ?? []).includes("metadata");
    const annotations = await annotationsFor(object, match, state, {
      isAddonObject: isInAddon(types),
      ignoresChanges,
    });

    // Under a new URN, the object would be adopted and then deleted as the old resource.
    const aliases = match.earlier && match.hasMoved ? [match.earlier.urn] : [];
    const isAnnotated = Object.keys(annotations).length > 0;
    if (!match.earlier && !isAnnotated && !isInAddon(types)) return undefined;
    return {
      props: isAnnotated ? annotated(props, annotations) : props,
      opts: {
        ...opts,
        aliases: [...(opts.aliases ?? []), ...aliases],
        // Any transform that returns options, a user's too, turns an unset one into false. The provider
        // would then apply the new object over the old one, and delete that, unless it is retained.
        deleteBeforeReplace: !(match.earlier && isRetained(match.earlier)),
        ...(annotations[onRemoval] === "keep" && { retainOnDelete: true }),
      },
    };
  };
  return reportingRefusals(transform);
}

async function annotationsFor(
  object: ApiObject,
  { earlier, hasMoved, stored, isNew }: Match,
  state: StoredState,
  { isAddonObject, ignoresChanges }: { isAddonObject: boolean; ignoresChanges: boolean },
): Promise<Record<string, unknown>> {
  // On a new cluster, nothing is in the way of Keelson's own objects.
  const send =
    isNew && (isAddonObject || state.stored.length > 0) ? await state.connect() : undefined;
  const live = send && (await findLive(object, send));
  const stays =
    isAddonObject &&
    (isKept(object) ||
      stored.some(({ accepted }) => isKept(accepted)) ||
      (live !== undefined && isKeptOnceAdopted(live, await state.mayHaveUntracked())));

  // A create under a new field manager would conflict with the fields of the old one.
  let manager = earlier
    ? annotationOf(earlier.declared, fieldManager)
    : live && earlierManagerOf(live);
  if (
    earlier &&
    (stays || isRetained(earlier)) &&
    !ignoresChanges &&
    mayBeReplaced(earlier, object)
  ) {
    await refuseReplacement(earlier, object, await state.connect());
    manager = earlier.manager;
  }

  // Adding `delete` to an existing object without the annotation would be a needless update.
  const isMarked = !earlier || hasMoved || annotationOf(earlier.declared, onRemoval) !== undefined;
  const hasOwnManager = annotationOf(object, fieldManager) !== undefined;
  return {
    // An update of a Job that has ended and gone would run it again.
    ...((isMarked || object.kind !== "Job") && deletionAnnotations(object)),
    ...(isAddonObject && (stays || isMarked) && { [onRemoval]: stays ? "keep" : "delete" }),
    ...(manager !== undefined && !hasOwnManager && { [fieldManager]: manager }),
  };
}
