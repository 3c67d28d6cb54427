import { parseAddress } from "../../components/spec/addresses.ts";
import type { Note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { hasLogin, type Login, readWord, type Word } from "./host-line.ts";
import { combine, type ListedRole, roleOf } from "./role-words.ts";

/** A line of a list, or a host of an inventory. Reading it may throw a Failure. */
export interface Entry {
  readonly place: string;
  readonly read: (note: Note) => ListedHost[];
}

export interface Line {
  readonly place: string;
  readonly words: readonly string[];
  /** The line is the whole list, so it may hold several hosts. */
  readonly isAlone: boolean;
}

export interface Bastion extends Login {
  readonly host: string;
}

export interface ListedHost extends Login {
  readonly place: string;
  /** The host's name, then its aliases. */
  readonly names: readonly string[];
  /** Without an address, the name is looked up. */
  readonly address: string | undefined;
  /** Where SSH goes, if not to the address. */
  readonly sshHost: string | undefined;
  readonly role: ListedRole | undefined;
  /** Words beside the host that suggest a role, as a name does. */
  readonly comment?: string | undefined;
  readonly bastion?: Bastion | undefined;
}

export function hostsOn({ place, words: written, isAlone }: Line, note: Note): ListedHost[] {
  if (isLocalhostLine(written)) {
    note("left out, since it is not another machine's address.");
    return [];
  }
  const words = written.map((word): Word =>
    roleOf(word) ? { host: word.toLowerCase().replaceAll("_", "-"), kind: "name" } : readWord(word),
  );
  if (words.some(({ kind }) => kind === "ipv6")) {
    throw new Failure(
      "has an IPv6 address, but a node needs an IPv4 one. Remove it; for dual stack, add ipv6Address to the stack file.",
    );
  }
  const others = words.filter(({ host }) => roleOf(host) === undefined);
  const addresses = words.filter(({ kind }) => kind === "ipv4");
  const targets = words.filter(hasLogin);
  // One address with one login is one host, whatever names stand beside them.
  const hasOneAddress = addresses.filter((word) => !hasLogin(word)).length === 1;
  const isOne = hasOneAddress
    ? targets.length <= 1
    : others.length <= 1 || (others.length === 2 && targets.length === 1 && addresses.length <= 1);
  // "master worker1" is two names to look up, and no worker with the role of a master.
  const areNames =
    isAlone &&
    addresses.length === 0 &&
    words.some(({ host }) => /(worker|agent|node)-?\d/.test(host)) &&
    words.every(({ host }) => !host.includes("."));
  if (isOne && !areNames) return [hostOf(place, words, note)];
  const isUniform = addresses.length === 0 || addresses.length === words.length;
  if (isAlone && isUniform) return words.map((word) => hostOf(place, [word], note));
  throw new Failure(
    "has more than one host. Give each a line, as NAME ADDRESS; if SSH goes elsewhere, add user@host.",
  );
}

/** The loopback and multicast lines that every /etc/hosts has. */
function isLocalhostLine([first = "", second]: readonly string[]): boolean {
  const range = parseAddress(first.replace(/%.*/, ""))?.range() ?? "unicast";
  const isSpecial = ["loopback", "multicast", "broadcast", "unspecified"].includes(range);
  return (
    second !== undefined && !parseAddress(second) && (isSpecial || /^(ip6-|localhost)/.test(second))
  );
}

function hostOf(place: string, words: readonly Word[], note: Note): ListedHost {
  const target = words.find(hasLogin);
  const plain = words.filter((word) => word !== target);
  const address = [...plain, ...words].find(({ kind }) => kind === "ipv4")?.host;
  const written = [...plain, ...words]
    .filter(({ kind }) => kind === "name")
    .map(({ host }) => host);
  // "10.0.0.1 master" is a role, and for lack of another also a name.
  const proper = written.filter((name) => roleOf(name) === undefined);
  const names = [...new Set(proper.length > 0 ? proper : written)].filter(
    (name) => !/[+/]/.test(name),
  );
  // Alone, "node" and "etcd" are only names.
  const roles =
    written.every((name) => name === "node") || written.every((name) => name === "etcd")
      ? []
      : written.map(roleOf);
  const role = combine(roles);
  // RKE lists etcd among several roles. Without it, one of two words may be a name.
  if (role === "both" && !roles.includes("both") && !roles.includes("etcd")) {
    throw new Failure("has two roles. Keep one of them, or write control-plane+worker.");
  }
  const sshHost = target?.host === (address ?? names[0]) ? undefined : target?.host;

  const label = (name = ""): string | undefined => name.split(".")[0];
  const unused = names.filter((name) => label(name) !== label(names[0]) && name !== sshHost);
  if (unused.length > 0) note(`taken for other names of ${names[0] ?? ""}: ${unused.join(", ")}.`);
  return { place, names, address, sshHost, role, user: target?.user, port: target?.port };
}
