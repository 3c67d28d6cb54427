// When the first certificate ends, counting those that hosts hold in place of the state's newer ones.
import * as pulumi from "@pulumi/pulumi";
import type { Hosts } from "../engine/hosts.ts";
import { awaitOutput } from "../engine/pulumi/internals.ts";
import { declareStoredValue } from "../engine/pulumi/stored-value.ts";
import { unitIds } from "../engine/rollout/unit-id.ts";
import { controlPlaneNodes } from "../spec/index.ts";
import { earliestExpiry } from "./host-expiry.ts";

const earlier = (one: string, other: string): string =>
  Date.parse(other) < Date.parse(one) ? other : one;

/**
 * `issued` is when the first of the state's certificates ends, in RFC 3339.
 *
 * The state remembers the date of the last run that reached every host. A run that leaves one out
 * reads it. The survey's dates would not do: they are from before the run, so the next preview would differ.
 */
export function declareHeldExpiry(
  hosts: Hosts,
  issued: pulumi.Output<string>,
): pulumi.Output<string> {
  const { name, spec, plan } = hosts;
  const replacesCredentials = hosts.deliveries.then((all) =>
    [...all.values()].some(({ hasNewCredentials }) => hasNewCredentials),
  );
  // The last rotation Unit waits for all others that have certificates.
  const delivered = hosts.units(unitIds(controlPlaneNodes(spec).slice(-1), "rotation"));
  const isRead = plan.then(({ facts, isPaused }) => isPaused || facts.size < spec.nodes.length);
  const surveyed = plan.then(({ facts }) => earliestExpiry(facts, () => true)?.toISOString() ?? "");
  const initial = pulumi.all([issued, surveyed]).apply(([one, other]) => earlier(one, other));
  const stored = declareStoredValue(
    `${name}/certificate-expiry`,
    { isRead, value: issued, initial, writtenAfter: delivered },
    hosts,
  );

  const held = Promise.all([isRead, replacesCredentials]).then(async ([reads, replaces]) => {
    if (reads) return stored.text;
    if (!replaces || pulumi.runtime.isDryRun()) return "";
    // A run that fails before this leaves the stack's outputs as they were. Only a run that replaces
    // credentials waits, since one that founds the cluster should give its kubeconfig even if it fails.
    // With --continue-on-error, the write is skipped and has no value.
    return (await awaitOutput(stored.resource.input)) ?? surveyed;
  });
  return pulumi.all([issued, held]).apply(([one, other]) => earlier(one, other));
}
