// When the first certificate ends, counting those that hosts hold in place of the state's newer ones.
import * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../spec/index.ts";
import { firstEnd } from "./expiry.ts";
import { declareMemory } from "./memory.ts";
import type { Plan } from "./plan.ts";
import { awaitOutput } from "./pulumi-internals.ts";

export interface HeldExpiryArgs {
  readonly spec: Spec;
  readonly plan: Promise<Plan>;
  /** When the first of the state's certificates ends, in RFC 3339. */
  readonly issued: pulumi.Output<string>;
  /** Whether the run replaces credentials on any host. */
  readonly replacesCredentials: Promise<boolean>;
  /** After these, every host has its credentials. */
  readonly delivered: Promise<pulumi.Resource[]>;
}

const earlier = (one: string, other: string): string =>
  Date.parse(other) < Date.parse(one) ? other : one;

/**
 * The state remembers the date of the last run that reached every host. A run that leaves one out
 * reads it. The survey's dates would not do: they are from before the run, so the next preview would differ.
 */
export function declareHeldExpiry(
  name: string,
  { spec, plan, issued, replacesCredentials, delivered }: HeldExpiryArgs,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const isRead = plan.then(({ facts, isAsleep }) => isAsleep || facts.size < spec.nodes.length);
  const surveyed = plan.then(({ facts }) => firstEnd(facts, () => true)?.toISOString() ?? "");
  const initial = pulumi.all([issued, surveyed]).apply(([one, other]) => earlier(one, other));
  const memory = declareMemory(
    name,
    { isRead, value: issued, initial, writtenAfter: delivered },
    parent,
  );

  const held = Promise.all([isRead, replacesCredentials]).then(async ([reads, replaces]) => {
    if (reads) return memory.text;
    if (!replaces || pulumi.runtime.isDryRun()) return "";
    // A run that fails before this leaves the stack's outputs as they were. Only a run that replaces
    // credentials waits, since one that founds the cluster should give its kubeconfig even if it fails.
    // With --continue-on-error, the write is skipped and has no value.
    return (await awaitOutput(memory.resource.input)) ?? surveyed;
  });
  return pulumi.all([issued, held]).apply(([one, other]) => earlier(one, other));
}
