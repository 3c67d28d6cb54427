import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

export interface Range {
  readonly address: Address;
  readonly bits: number;
}

/** Stricter than ipaddr.js, which also takes "10.1", octal parts and IPv6 zones. */
export function parseAddress(text: string): Address | undefined {
  if (isIPv4(text)) return ipaddr.IPv4.parse(text);
  return /^[\da-f:.]+$/i.test(text) && ipaddr.IPv6.isValid(text) ? ipaddr.process(text) : undefined;
}

export function parseRange(text: string): Range | undefined {
  const [, start = "", bits = ""] = /^(.+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(start);
  if (!address || Number(bits) > address.toByteArray().length * 8) return undefined;
  return { address, bits: Number(bits) };
}

/** The range with its host bits cleared. */
export function networkOf({ address, bits }: Range): string {
  const family = address.kind() === "ipv4" ? ipaddr.IPv4 : ipaddr.IPv6;
  const cidr = `${address.toString()}/${bits}`;
  return `${family.networkAddressFromCIDR(cidr).toString()}/${bits}`;
}

function contains(range: Range, address: Address): boolean {
  return address.kind() === range.address.kind() && address.match(range.address, range.bits);
}

export function isWithin(address: string, cidr: string): boolean {
  const [parsed, range] = [parseAddress(address), parseRange(cidr)];
  return parsed !== undefined && range !== undefined && contains(range, parsed);
}

export function overlaps(first: string, second: string): boolean {
  const [a, b] = [parseRange(first), parseRange(second)];
  return a !== undefined && b !== undefined && (contains(a, b.address) || contains(b, a.address));
}

/** Counts from the start of an IPv4 range. */
export function nthAddress(cidr: string, offset: number): string {
  const [start] = ipaddr.IPv4.parseCIDR(cidr);
  const value = start.octets.reduce((sum, octet) => sum * 256 + octet, 0) + offset;
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");
}

const notMachines: Record<string, string> = {
  loopback: "a loopback address",
  multicast: "a multicast address",
  broadcast: "the broadcast address",
  unspecified: "an unspecified address",
};

/** What the address is, if it cannot stand for one machine on a network. */
export function specialUseOf(address: Address): string | undefined {
  return notMachines[address.range()];
}

/** Splits "host", "host:port", "[v6]" or "[v6]:port". Bare IPv6 has no port. */
export function splitHostPort(text: string): { host: string; port?: string } {
  const [, host = text, port] =
    /^\[(.*)\](?::(\d+))?$/.exec(text) ?? /^([^:]*):(\d+)$/.exec(text) ?? [];
  return port === undefined ? { host } : { host, port };
}

export function joinHostPort(host: string, port: number): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
