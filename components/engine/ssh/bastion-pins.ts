// The key to which each bastion is held. The state keeps it in the machines behind that bastion.
import { type Bastion, isMap, type NodeSpec } from "../../spec/index.ts";

/** By `HOST:PORT`. */
export type BastionKeys = ReadonlyMap<string, string>;

// By the spec's own objects, since two clusters in one process may have bastions at the same address.
const pins = new WeakMap<Bastion, string>();

export const addressOf = ({ host, port }: Bastion): string => `${host}:${port}`;

/** From the stack file, from the state, or from this process's first contact. */
export const bastionKeyOf = (bastion: Bastion): string | undefined =>
  bastion.hostKey ?? pins.get(bastion);

/** Holds a bastion to `key` from now on, unless it is held to one already. Returns whether they agree. */
export function holdBastionTo(bastion: Bastion, key: string): boolean {
  if (bastionKeyOf(bastion) === undefined) pins.set(bastion, key);
  return bastionKeyOf(bastion) === key;
}

/** Call it before anything dials these nodes. */
export function pinBastions(nodes: readonly NodeSpec[], stored: BastionKeys): void {
  for (const { bastion } of nodes.map(({ ssh }) => ssh)) {
    const key = bastion && stored.get(addressOf(bastion));
    if (bastion && key !== undefined) holdBastionTo(bastion, key);
  }
}

/** Takes the decrypted outputs of `machine` resources. */
export function storedBastionKeys(machines: readonly unknown[]): BastionKeys {
  const entries = machines.flatMap((machine): [string, string][] => {
    // A lost host's machine has no script, and its connection is as old as the loss.
    const connection = isMap(machine) && machine.delete ? machine.connection : undefined;
    const proxy = isMap(connection) ? connection.proxy : undefined;
    if (!isMap(proxy) || typeof proxy.hostKey !== "string") return [];
    return [[`${String(proxy.host)}:${String(proxy.port)}`, proxy.hostKey]];
  });
  return new Map(entries);
}
