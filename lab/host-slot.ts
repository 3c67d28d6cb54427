import { createCgroups, removeCgroups, thawCgroups } from "./machine/cgroups.ts";
import { emptyNamespace, removeNamespace } from "./machine/namespace.ts";
import { namespaceOfHost, plugIn, unplug } from "./network.ts";

// A slot is what a host takes of the machine for one boot: a network namespace and cgroups.

/** Returns the cgroups that the host's first process must join. */
export async function renewSlot(name: string, address: string): Promise<string[]> {
  await removeSlot(name);
  await plugIn(name, address);
  return createCgroups(name);
}

/** Kills whatever still runs in it. */
export async function removeSlot(name: string): Promise<void> {
  await emptyNamespace(namespaceOfHost(name), () => {
    thawCgroups(name);
  });
  await removeCgroups(name);
  await unplug(name);
  await removeNamespace(namespaceOfHost(name));
}
