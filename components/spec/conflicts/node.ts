import { joinHostPort } from "../addresses.ts";
import { type Check, type Draft, livingNodes } from "../draft.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";

export const nodeChecks: Check[] = [controlPlaneSize, sharedMachines];

function* controlPlaneSize({ nodes }: Draft): Generator<Problem> {
  // A misspelt role or `lost` leaves the count unknown.
  if (!nodes?.every(({ role }) => role)) return;
  const members = nodes.filter(({ role }) => role === "control-plane");
  if (members.some(({ lost }) => lost === undefined)) return;
  const count = members.filter(({ lost }) => !lost).length;
  const hasLost = count < members.length;
  // A loss leaves an even number until the replacement joins.
  if (count >= 1 && count <= 7 && (hasLost || count % 2 === 1)) return;
  if (hasLost && count === 0) {
    yield problemAt(
      ["nodes"],
      "has every control-plane node marked lost, which cannot be applied. Keep one that is not lost, or see docs/operations.md for how to destroy a cluster whose hosts are dead.",
    );
    return;
  }
  const cause =
    count === 0
      ? "has no control-plane node"
      : `has ${count} ${hasLost ? "living " : ""}control-plane nodes, but etcd needs a small, odd number of members`;
  yield problemAt(["nodes"], `${cause}. Give 1, 3, 5 or 7 nodes "role: control-plane".`);
}

function* sharedMachines(draft: Draft): Generator<Problem> {
  const addressOwners = new Map<string, string>();
  const loginOwners = new Map<string, string>();
  const claim = (owners: Map<string, string>, key: string, name: string): string | undefined => {
    if (owners.has(key)) return owners.get(key);
    owners.set(key, formatPath([name]));
    return undefined;
  };
  for (const { name, address, sshHost, sshPort } of livingNodes(draft)) {
    const login = sshHost && sshPort && joinHostPort(sshHost, sshPort);
    const addressOwner = address && claim(addressOwners, address, name);
    const loginOwner = login && claim(loginOwners, login, name);
    if (addressOwner) {
      yield problemAt(
        ["nodes", name, "address"],
        `${address} already belongs to ${addressOwner}. Give each node its own address.`,
      );
    } else if (loginOwner) {
      yield problemAt(
        ["nodes", name, "ssh"],
        `${login} already leads to ${loginOwner}. Give each node its own SSH host or port.`,
      );
    }
  }
}
