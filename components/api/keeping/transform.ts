// Gives each object the alias, the annotations and the retention that its stored state calls for.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput, serialize } from "../../engine/pulumi/internals.ts";
import { reportingRefusals } from "../../engine/pulumi/transform-refusal.ts";
import { type ApiObject, isApiObject, plain } from "../drift/applied.ts";
import { annotated } from "./annotate.ts";
import type { Claim, Claims } from "./claims.ts";
import { findLive } from "./live.ts";
import type { StoredState } from "./stored-state.ts";
import { annotationOf, earlierManagerOf, isKept, isKeptOnceAdopted, onRemoval } from "./policy.ts";
import { deletionAnnotations, mayBeReplaced, refuseReplacement } from "./replacement.ts";
import { isInAddon, isRetained, typesIn } from "./stored.ts";

const fieldManager = "pulumi.com/patchFieldManager";

export function keepingObjects(
  run: Promise<StoredState & { claims: Claims }>,
): pulumi.ResourceTransform {
  const transform: pulumi.ResourceTransform = async ({ custom, type, name, props, opts }) => {
    if (!custom || !type.startsWith("kubernetes:") || !opts.parent) return undefined;
    const object = plain(await serialize(props));
    if (!isApiObject(object)) return undefined;
    const state = await run;
    const types = [...typesIn((await awaitOutput(opts.parent.urn)) ?? ""), type];
    const claim = state.claims.claim(object, types, name);
    const isFrozen = state.isAsleep || (opts.ignoreChanges ?? []).includes("metadata");
    const annotations = await annotationsFor(object, claim, state, {
      isAddons: isInAddon(types),
      isFrozen,
    });

    // Under a new URN, the object would be adopted and then deleted as the old resource.
    const aliases = claim.earlier && claim.hasMoved ? [claim.earlier.urn] : [];
    const isAnnotated = Object.keys(annotations).length > 0;
    if (!claim.earlier && !isAnnotated && !isInAddon(types)) return undefined;
    return {
      props: isAnnotated ? annotated(props, annotations) : props,
      opts: {
        ...opts,
        aliases: [...(opts.aliases ?? []), ...aliases],
        // Any transform that returns options, a user's too, turns an unset one into false. The provider
        // would then apply the new object over the old one, and delete that, unless it is retained.
        deleteBeforeReplace: !(claim.earlier && isRetained(claim.earlier)),
        ...(annotations[onRemoval] === "keep" && { retainOnDelete: true }),
      },
    };
  };
  return reportingRefusals(transform);
}

async function annotationsFor(
  object: ApiObject,
  { earlier, hasMoved, stored, isNew }: Claim,
  state: StoredState,
  { isAddons, isFrozen }: { isAddons: boolean; isFrozen: boolean },
): Promise<Record<string, unknown>> {
  // On a new cluster, nothing is in the way of Keelson's own objects.
  const send = isNew && (isAddons || state.stored.length > 0) ? await state.reach() : undefined;
  const live = send && (await findLive(object, send));
  const stays =
    isAddons &&
    (isKept(object) ||
      stored.some(({ accepted }) => isKept(accepted)) ||
      (live !== undefined && isKeptOnceAdopted(live, await state.isReturning())));

  // A create under a new field manager would conflict with the fields of the old one.
  let manager = earlier
    ? annotationOf(earlier.declared, fieldManager)
    : live && earlierManagerOf(live);
  if (earlier && (stays || isRetained(earlier)) && !isFrozen && mayBeReplaced(earlier, object)) {
    await refuseReplacement(earlier, object, await state.reach());
    manager = earlier.manager;
  }

  // To mark an unmarked object that goes anyway would update it for nothing.
  const isMarked = !earlier || hasMoved || annotationOf(earlier.declared, onRemoval) !== undefined;
  const hasOwnManager = annotationOf(object, fieldManager) !== undefined;
  return {
    // An update of a Job that has ended and gone would run it again.
    ...((isMarked || object.kind !== "Job") && deletionAnnotations(object)),
    ...(isAddons && (stays || isMarked) && { [onRemoval]: stays ? "keep" : "delete" }),
    ...(manager !== undefined && !hasOwnManager && { [fieldManager]: manager }),
  };
}
