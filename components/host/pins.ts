// The SSH keys that earlier runs pinned, and a word on each that this run pins.
import * as pulumi from "@pulumi/pulumi";
import { isMap, type NodeSpec, type Spec } from "../spec/index.ts";
import { addressOf, bastionKeyOf, pinBastions, storedBastionKeys } from "./bastion-pins.ts";
import { keyFingerprint } from "./known-hosts.ts";
import { refusal } from "./refusal.ts";
import { readStackState } from "./stack-state.ts";

/** Their outputs, by node name. */
type Machines = ReadonlyMap<string, unknown>;

export class Pins {
  /** Nothing may dial a host before. */
  readonly bastionsPinned: Promise<void>;
  readonly #machines: Promise<Machines>;
  readonly #reporter: pulumi.Resource;
  readonly #knownBastions: Promise<Map<string, string>>;

  constructor(cluster: string, spec: Spec, hasState: Promise<boolean>, reporter: pulumi.Resource) {
    this.#reporter = reporter;
    this.#machines = hasState.then((has) => (has ? readMachines(cluster) : new Map()));
    this.#knownBastions = this.#machines.then(
      (all) => new Map(storedBastionKeys([...all.values()])),
    );
    const needsState = spec.nodes.some(({ ssh }) => ssh.bastion && !ssh.bastion.hostKey);
    this.bastionsPinned = needsState
      ? this.#knownBastions.then((stored) => {
          pinBastions(spec.nodes, stored);
        })
      : Promise.resolve();
  }

  /** Call it after the survey, which may have been the first contact. */
  async bastionKeyOf({ ssh: { bastion } }: NodeSpec): Promise<string | undefined> {
    const key = bastion && bastionKeyOf(bastion);
    if (!bastion || key === undefined) return undefined;
    const [known, address] = [await this.#knownBastions, addressOf(bastion)];
    if (known.get(address) === key) return key;
    known.set(address, key);
    await this.#announce(`the bastion ${address}`, key);
    return key;
  }

  async announceIfNew({ name }: NodeSpec, key: string): Promise<void> {
    const machine = (await this.#machines).get(name);
    const stored = isMap(machine) && isMap(machine.connection) && machine.connection.hostKey;
    if (stored !== key) await this.#announce(name, key);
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
  return new Map(machines.map(({ urn, outputs }) => [nodeIn(urn) ?? "", revealed(outputs)]));
}

function revealed(value: unknown): unknown {
  if (pulumi.runtime.isRpcSecret(value)) return revealed(pulumi.runtime.unwrapRpcSecret(value));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revealed(item)]));
}
