import { remote, type types } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Bastion, NodeSpec, Spec } from "../spec/index.ts";
import { paths } from "../spec/paths.ts";
import type { Features } from "./feature.ts";
import { ignoreChangesIf } from "./pulumi/ignore-changes.ts";
import { awaitOutput, unwrapSecret } from "./pulumi/internals.ts";
import { isSound, type Plan, type Verdict } from "./rollout/plan.ts";
import type { Pins } from "./ssh/pins.ts";
import type { Origin } from "./survey/origins.ts";
import { checkHostKey, preflight } from "./survey/preflight.ts";
import type { Visit } from "./survey/survey.ts";
import { asRoot } from "./unit/scripts.ts";

export type Connection = types.input.remote.ConnectionArgs;

export interface MachineArgs {
  readonly features: Features;
  readonly spec: Spec;
  readonly node: NodeSpec;
  readonly identity: pulumi.Output<string>;
  readonly visit: Promise<Visit>;
  readonly plan: Promise<Plan>;
  readonly origin: Origin | undefined;
  readonly pins: Pins;
}

export interface Machine {
  /** What the host must carry for a script to act: the cluster's identity and the node's name. */
  readonly claim: pulumi.Output<string>;
  readonly connection: pulumi.Output<Connection>;
  /** The pinned one. */
  readonly hostKey: pulumi.Output<string>;
  readonly verdict: Promise<Verdict>;
}

/**
 * The one resource of a host that has a `delete` script and nothing else, so it dials only when
 * the node goes. Its state also holds the pinned keys of the host and its bastion.
 */
export function declareMachine(name: string, args: MachineArgs, parent: pulumi.Resource): Machine {
  const { node, visit, plan, pins } = args;
  const claim = pulumi.interpolate`${args.identity}/${node.name}`;
  const firstLook = judge(args);
  const teardown = `${paths.scripts}/host/teardown.sh`;
  const seenKey = visit.then((result) => (result.facts ? result.hostKey : ""));
  const bastionKey = visit.then(() => pins.bastionKeyOf(node));

  // A refused host must not be pinned: waiting for the plan, which then fails, prevents it.
  const admission = firstLook.then(async (verdict) => {
    if (isSound(verdict)) await pins.announceIfNew(node, await seenKey);
    else await plan;
    // Only a direct dependency keeps the machine there until its teardown is done.
    return [...(args.origin?.resources ?? [])];
  });

  // A worker that is set aside keeps its pin, whatever key the stack file gives it.
  const isSetAside = async (): Promise<boolean> => Boolean((await firstLook).faults?.length);
  const pinning =
    node.ssh.hostKey === undefined
      ? { ignoreChanges: ["connection.hostKey"] }
      : { transforms: [ignoreChangesIf(isSetAside, "connection.hostKey")] };

  const machine = new remote.Command(
    `${name}/machine`,
    {
      connection: connectionTo(node, node.ssh.hostKey ?? seenKey, bastionKey),
      // The run may have ended before any script was installed.
      delete: claim.apply((claim) =>
        asRoot(node, "sh", "-c", `test ! -e ${teardown} || bash ${teardown} ${claim}`),
      ),
      addPreviousOutputInEnv: false,
    },
    { parent, ...pinning, dependsOn: admission },
  );
  const pinnedKey = machine.connection.apply(hostKeyOf);

  const verdict = firstLook.then(async (verdict): Promise<Verdict> => {
    if (!isSound(verdict)) return verdict;
    const seen = await seenKey;
    const faults = checkHostKey(node, seen, (await awaitOutput(pinnedKey)) ?? seen);
    return faults.length > 0 ? { refusals: [], faults } : verdict;
  });
  const connection = connectionTo(node, pinnedKey, bastionKey);
  return { claim, connection, hostKey: pinnedKey, verdict };
}

function hostKeyOf(connection: types.output.remote.Connection): string {
  // The SDK leaves a secret's wrapper on a connection that holds another secret.
  const { hostKey = "" } = unwrapSecret(connection) as typeof connection;
  // Without a key, the plugin would accept any server.
  if (hostKey === "" && !pulumi.runtime.isDryRun()) throw new Error("No host key was pinned.");
  return hostKey;
}

/** All that can be said before the pinned key is known. */
async function judge({ features, spec, node, identity, visit }: MachineArgs): Promise<Verdict> {
  const result = await visit;
  if (result.facts === undefined) {
    const { problem, lacksAccess, isUnreachable = false, isElsewhere } = result;
    if (lacksAccess) return { refusals: [], absence: { problem, isUnreachable } };
    return isElsewhere ? { refusals: [problem] } : { refusals: [], faults: [problem] };
  }
  const { facts, hostKey } = result;
  const mismatch = checkHostKey(node, hostKey, node.ssh.hostKey ?? hostKey);
  if (mismatch.length > 0) return { refusals: [], faults: mismatch };
  const clusterIdentity = await awaitOutput(identity);
  const faults = preflight(features, { spec, node, facts }, clusterIdentity);
  const [owner, claimedName] = facts.claim?.split("/") ?? [];
  if (owner !== undefined && owner !== clusterIdentity) return { refusals: [], faults };
  // The host is another of this cluster's nodes, which is the stack file's mistake.
  if (claimedName !== undefined && claimedName !== node.name) return { refusals: faults };
  const mayBeSetAside = node.role === "worker" && faults.length > 0;
  return { refusals: [], faults, ...(mayBeSetAside ? { unverifiedFacts: facts } : { facts }) };
}

// Field by field, since the plugin prints the whole connection when it meets one it does not know.
export function connectionTo(
  { ssh }: NodeSpec,
  hostKey: pulumi.Input<string>,
  bastionKey = Promise.resolve(ssh.bastion?.hostKey),
): pulumi.Output<Connection> {
  const hop = ({ host, port, user, privateKey, privateKeyPassword }: Bastion): Connection => ({
    host,
    port,
    user,
    privateKey,
    privateKeyPassword,
  });
  const proxy = ssh.bastion && { ...hop(ssh.bastion), hostKey: bastionKey };
  return pulumi.secret({ ...hop(ssh), hostKey, proxy });
}
