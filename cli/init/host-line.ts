// One line of a list of hosts: words in any order, of which each is known by its form.
import { parseAddress, splitHostPort } from "../../components/spec/addresses.ts";
import { type NodeSpec, quote } from "../../components/spec/index.ts";
import { normaliseHost } from "../../components/spec/schema/names.ts";
import { sshFields } from "../../components/spec/schema/ssh.ts";
import { Failure } from "../failure.ts";
import { joinRoles } from "./role-words.ts";

export type Role = NodeSpec["role"];

export interface Login {
  readonly user?: string | undefined;
  readonly port?: number | undefined;
}

export interface Word extends Login {
  /** A name in lower case, or an address. */
  readonly host: string;
  readonly kind: "name" | "ipv4" | "ipv6";
}

export const hasLogin = ({ user, port }: Login): boolean => (user ?? port) !== undefined;

/** Without comments, bullets, quotes and the like. */
export function wordsOf(line: string): string[] {
  const bare = line
    .replace(/#.*|^\s*(;(?!\S*;)|\/\/|sep=.$).*|^\s*([-*•]|\d+[.)])\s+|^[\s|:=+-]*$/gs, "")
    .replace(/^\s*ssh\s+(?=\S+\s*$)/, "")
    .replace(/\bcontrol plane\b/gi, "control-plane")
    .replace(/\b(control-?plane|master|worker|agent|server) node(?![-\w.])/gi, "$1")
    .replace(/(?<=[\s,;])roles?[=:]\s*|[()]/gi, " ")
    // As in "name=address" and "name: address".
    .replace(/^(\s*[^\s=:@]+)\s*(=|:\s)/, "$1 ");
  return joinRoles(bare)
    .split(/[\s,;|"'`“”‘’]+/)
    .filter((word) => word !== "" && word !== "-");
}

export function readWord(written: string): Word {
  const [, user, target = ""] = /^(?:ssh:\/\/)?(?:(.*)@)?(.*?)\/?$/is.exec(written) ?? [];
  const parts = splitHostPort(target);
  const host = normaliseHost(parts.host);
  const kind = parseAddress(host ?? "")?.kind() ?? "name";
  // In brackets, a name is a group of an Ansible inventory.
  const isGroup = target.endsWith("]") && kind === "name";
  const isMistypedAddress = kind === "name" && /^(\d+\.){3}[^.]*$/.test(parts.host);
  if (host === undefined || isGroup || isMistypedAddress)
    throw new Failure(`${quote(written)} ${explain(target)}`);
  return { host, kind, ...readLogin(user, parts.port) };
}

export function readLogin(user: string | undefined, port: string | undefined): Login {
  if (user?.includes(":")) {
    throw new Failure("has a password, but Keelson logs in with a key. Write user@host.");
  }
  const login = {
    user: user === undefined ? undefined : sshFields.user.safeParse(user).data,
    port: port === undefined ? undefined : sshFields.port.safeParse(port).data,
  };
  if (user !== undefined && login.user === undefined) {
    throw new Failure(`${quote(user)} is not a user name. Write one such as ubuntu.`);
  }
  if (port !== undefined && login.port === undefined) {
    throw new Failure(`${quote(port)} is not a port. Use a number from 1 to 65535.`);
  }
  return login;
}

function explain(target: string): string {
  if (/^[\d.]+\/\d+$/.test(target)) return "has a prefix length. Write the address alone.";
  if (/^[\d.]+-[\d.]+$|\[\d+[:-]\d+\]|\{.*\.\./.test(target)) return "is a range. List each host.";
  if (/^\d+$/.test(target)) return "is a number alone. Write a port as in host:2222.";
  if (/^[\d.]+$|^(\d+\.){3}/.test(target)) {
    return "is not an IPv4 address. Write four numbers up to 255, without leading zeros.";
  }
  return 'is not a host. Write an address, a name of letters, digits, "-" and ".", or user@host:port.';
}
