import { type Problem, SpecError } from "../../components/spec/index.ts";
import type { LocatedHost } from "./addresses.ts";
import type { Login, Role } from "./host-line.ts";
import type { Bastion } from "./listed-host.ts";
import { roleOf } from "./role-words.ts";

export interface NewNode extends Login {
  readonly name: string;
  readonly address: string;
  readonly role: Role;
  readonly sshHost?: string | undefined;
  readonly bastion?: Bastion | undefined;
}

/** A node takes its host's short name, the full one if it must, and else cp-N or worker-N. */
export function nameNodes(
  hosts: readonly LocatedHost[],
  controlPlane: readonly LocatedHost[],
): NewNode[] {
  const shortOf = ({ names: [name] }: LocatedHost): string | undefined => name?.split(".")[0];
  const byShortName = Map.groupBy(hosts, shortOf);
  const own = hosts.map((host) => {
    const [full, short] = [host.names[0], shortOf(host)];
    // A name of digits would pass for a number, and "worker" on several lines is only a role.
    if (byShortName.get(short)?.length === 1 && !/^\d+$/.test(short ?? "")) return short;
    return roleOf(full ?? "") ? undefined : full;
  });

  const problems = hosts.flatMap(({ place }, index): Problem[] => {
    const name = own[index];
    const first = own.indexOf(name);
    if (name === undefined || first === index) return [];
    const message = `${name} is also the name of ${hosts[first]?.place ?? ""}. Give each host its own.`;
    return [{ path: place, message }];
  });
  if (problems.length > 0) throw new SpecError(problems);

  const taken = new Set(own);
  const numbered = (prefix: string): string => {
    let number = 1;
    while (taken.has(`${prefix}-${number}`)) number += 1;
    taken.add(`${prefix}-${number}`);
    return `${prefix}-${number}`;
  };
  return hosts.map((host, index) => {
    const { address, sshHost, user, port, bastion } = host;
    const role = controlPlane.includes(host) ? "control-plane" : "worker";
    const name = own[index] ?? numbered(role === "worker" ? "worker" : "cp");
    return { name, address, role, sshHost, user, port, bastion };
  });
}
