// The SSH keys that earlier runs pinned, and a word on each that this run pins.
import * as pulumi from "@pulumi/pulumi";
import { isMap, type NodeSpec, type Spec } from "../../spec/index.ts";
import { awaitOutput, unwrapSecrets } from "../pulumi/internals.ts";
import { refusal } from "../pulumi/refusal.ts";
import { readStackState } from "../pulumi/stack-state.ts";
import {
  addressOf,
  type BastionKeys,
  bastionKeyOf,
  pinBastions,
  storedBastionKeys,
} from "./bastion-pins.ts";
import { keyFingerprint } from "./known-hosts.ts";

/** Their outputs, by node name. */
type Machines = ReadonlyMap<string, unknown>;

export class Pins {
  /** Nothing may dial a host before. */
  readonly bastionsPinned: Promise<void>;
  readonly #read: () => Promise<Machines>;
  readonly #reporter: pulumi.Resource;
  readonly #announcedBastions = new Set<string>();
  #stored: Promise<{ machines: Machines; bastions: BastionKeys }> | undefined;

  /** A Stash has an ID only once it is stored, so `witness` tells whether there is a state to read. */
  constructor(cluster: string, spec: Spec, witness: pulumi.Stash, reporter: pulumi.Resource) {
    this.#reporter = reporter;
    this.#read = async () => ((await awaitOutput(witness.id)) ? readMachines(cluster) : new Map());
    const needsState = spec.nodes.some(({ ssh }) => ssh.bastion && !ssh.bastion.hostKey);
    this.bastionsPinned = needsState
      ? this.#state().then(({ bastions }) => {
          pinBastions(spec.nodes, bastions);
        })
      : Promise.resolve();
  }

  /** Call it after the survey, which may have been the first contact. */
  async bastionKeyOf({ ssh: { bastion } }: NodeSpec): Promise<string | undefined> {
    const key = bastion && bastionKeyOf(bastion);
    if (!bastion || key === undefined) return undefined;
    const address = addressOf(bastion);
    const { bastions } = await this.#state();
    if (bastions.get(address) === key || this.#announcedBastions.has(address)) return key;
    this.#announcedBastions.add(address);
    await this.#announce(`the bastion ${address}`, key);
    return key;
  }

  /** Call it before the node's machine is stored, or its key would not look new. */
  async announceIfNew({ name, ssh }: NodeSpec, key: string): Promise<void> {
    const machine = (await this.#state()).machines.get(name);
    const stored = isMap(machine) && isMap(machine.connection) && machine.connection.hostKey;
    // Only the stack file replaces a pin.
    if (!stored || (stored !== key && ssh.hostKey === key)) await this.#announce(name, key);
  }

  /** The nodes whose hosts a removal would tear down. */
  async installedNodes(): Promise<string[]> {
    const { machines } = await this.#state();
    return [...machines].flatMap(([name, machine]) =>
      isMap(machine) && machine.delete ? name : [],
    );
  }

  /** Read when first needed, since a run that reaches no host needs none. */
  #state(): Promise<{ machines: Machines; bastions: BastionKeys }> {
    return (this.#stored ??= this.#read().then((machines) => ({
      machines,
      bastions: storedBastionKeys([...machines.values()]),
    })));
  }

  #announce(owner: string, key: string): Promise<void> {
    const [type] = key.split(" ", 1);
    const text = `Pinning the SSH key of ${owner}: ${keyFingerprint(key)} (${type ?? ""}).`;
    return pulumi.log.info(text, this.#reporter);
  }
}

async function readMachines(cluster: string): Promise<Machines> {
  const prefix = `keelson:index:Hosts$command:remote:Command::${cluster}/`;
  const nodeIn = (urn: string): string | undefined =>
    /^([^/]+)\/machine$/.exec(urn.split(prefix)[1] ?? "")?.[1];
  const machines = await readStackState((urn) => nodeIn(urn) !== undefined).catch(
    (error: unknown) => {
      throw refusal(`The pinned SSH keys could not be read from the state: ${String(error)}`);
    },
  );
  return new Map(machines.map(({ urn, outputs }) => [nodeIn(urn) ?? "", unwrapSecrets(outputs)]));
}
