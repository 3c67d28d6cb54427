import * as pulumi from "@pulumi/pulumi";
import { awaitOutput, unregisteredHook } from "../components/engine/pulumi/internals.ts";

interface ProtectionArgs {
  readonly isOn: boolean;
  /** Settles once all of the cluster is declared. */
  readonly after: Promise<unknown>;
}

/**
 * One resource that stands in the way of the cluster's deletion. It is declared while protection is off
 * too, since Pulumi would refuse to delete it.
 *
 * `protect` alone would not do: without a preview, Pulumi still deletes all that the protected resource
 * does not depend on, such as users' objects and whatever a failed run has made since. But it begins no
 * `destroy` while the state has a delete hook, and prints the hook's name, which is therefore the advice.
 */
export async function declareDeletionProtection(
  clusterName: string,
  { isOn, after }: ProtectionArgs,
  cluster: pulumi.Resource,
): Promise<void> {
  const name = `${clusterName}/deletionProtection`;
  if (!isOn) {
    new pulumi.Stash(name, { input: false }, { parent: cluster, protect: false });
    return;
  }
  const urn = await awaitOutput(pulumi.createUrn(name, "pulumi:index:Stash", cluster));
  const advice = `deletionProtection is on, so the cluster is not deleted, also not with --run-program. Set deletionProtection to false and run pulumi up first. If pulumi up cannot run, use: pulumi state delete --force '${urn ?? name}'`;
  new pulumi.Stash(
    name,
    { input: true },
    {
      parent: cluster,
      protect: true,
      hooks: { beforeDelete: [unregisteredHook(advice)] },
      // Where a program runs, the hook is only called in its turn, so this must be the first to go.
      dependsOn: after.then<pulumi.Resource[]>(() => [cluster]),
    },
  );
}
