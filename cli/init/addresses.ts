import { lookup } from "node:dns/promises";
import { type Problem, SpecError } from "../../components/spec/index.ts";
import { nodeAddress } from "../../components/spec/schema/ip.ts";
import type { Note } from "../conventions.ts";
import type { ListedHost } from "./listed-host.ts";

export type LookUp = (name: string) => Promise<string[]>;
export type LocatedHost = ListedHost & { readonly address: string };

/** Resolves a name as `ssh` would, so /etc/hosts counts. */
export const systemLookUp: LookUp = async (name) =>
  (await lookup(name, { family: 4, all: true })).map(({ address }) => address);

/** Gives each host an address of its own. Throws every problem at once. */
export async function resolveAddresses(
  hosts: readonly ListedHost[],
  lookUp: LookUp,
  note: Note,
): Promise<LocatedHost[]> {
  const answers = await Promise.all(
    hosts.map(async ({ address, sshHost, names: [name = ""] }) =>
      address === undefined ? lookUp(sshHost ?? name).catch(() => []) : [address],
    ),
  );
  const problems: Problem[] = [];
  const owners = new Map<string, string>();
  const located = hosts.map((host, index) => {
    const found = [...new Set(answers[index])];
    const [address = ""] = found;
    const name = host.sshHost ?? host.names[0] ?? "";
    const message = faultOf(name, found, owners.get(address));
    if (message !== undefined) problems.push({ path: host.place, message });
    else if (host.address === undefined) note(`${name} is ${address} to this machine.`);
    if (!owners.has(address)) owners.set(address, host.place);
    return { ...host, address };
  });
  if (problems.length > 0) throw new SpecError(problems);
  return located;
}

function faultOf(name: string, found: readonly string[], owner?: string): string | undefined {
  const [address] = found;
  const fix = `Give the one at which other nodes reach it, as in ${name}=${address ?? "192.0.2.11"}.`;
  if (address === undefined) return `no IPv4 address was found for ${name}. ${fix}`;
  if (found.length > 1) return `${name} has several addresses (${found.join(", ")}). ${fix}`;
  const invalid = nodeAddress.safeParse(address).error?.issues[0]?.message;
  return invalid ?? (owner && `${address} is also the address of ${owner}. List each host once.`);
}
