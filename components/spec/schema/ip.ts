import type { z } from "zod";
import {
  type Address,
  networkOf,
  overlaps,
  parseAddress,
  parseRange,
  specialUseOf,
} from "../addresses.ts";
import { quote } from "../problems.ts";
import { type Refuse, text } from "./fields.ts";

const families = {
  ipv4: {
    example: "10.244.0.0/16",
    unroutable: ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"],
    wrongFamily: "is IPv6. Use an IPv4 range here; IPv6 ranges go in network.ipv6.",
  },
  ipv6: {
    example: "fd12:3456:789a::/56",
    unroutable: ["::/8", "fe80::/10", "ff00::/8"],
    wrongFamily: "is IPv4. Use an IPv6 range, as in fd12:3456:789a::/56.",
  },
};

/** `need` is what a narrower range would be too small for. */
export function cidrRange(
  family: keyof typeof families,
  widest: number,
  narrowest: number,
  need: string,
): z.ZodType<string, string> {
  const { example, unroutable, wrongFamily } = families[family];
  return text((written, refuse) => {
    const range = parseRange(written.trim());
    if (!range) return refuse(`${quote(written)} is not a range. Write it as in ${example}.`);
    const cidr = `${range.address.toString()}/${range.bits}`;
    const sizes = `Use a range from /${widest} to /${narrowest}.`;
    const reserved = unroutable.find((other) => overlaps(cidr, other));
    if (range.address.kind() !== family) return refuse(`${cidr} ${wrongFamily}`);
    if (cidr !== networkOf(range)) {
      return refuse(`${cidr} has host bits set. Write ${networkOf(range)}.`);
    }
    if (range.bits < widest) return refuse(`${cidr} is too large. ${sizes}`);
    if (range.bits > narrowest) return refuse(`${cidr} is too small for ${need}. ${sizes}`);
    return reserved
      ? refuse(`${cidr} overlaps ${reserved}, which is not routable. Use a private range.`)
      : cidr;
  });
}

function readUnicast(address: Address, fix: string, refuse: Refuse): string {
  const use = specialUseOf(address);
  return use ? refuse(`${address.toString()} is ${use}. ${fix}`) : address.toString();
}

const useReachable = "Use the address at which other nodes reach this one.";

export const nodeAddress = text((written, refuse) => {
  const parsed = parseAddress(written.trim());
  if (!parsed) {
    return refuse(
      `${quote(written)} is not an IPv4 address. Write four numbers without leading zeros, as in 192.0.2.11; a host name goes in the node's ssh.host.`,
    );
  }
  return parsed.kind() === "ipv6"
    ? refuse(
        `${quote(written)} is IPv6. Use the node's IPv4 address; this one goes in ipv6Address.`,
      )
    : readUnicast(parsed, useReachable, refuse);
});

export const nodeIpv6Address = text((written, refuse) => {
  const parsed = parseAddress(written.trim());
  if (parsed?.kind() !== "ipv6") {
    return refuse(
      `${quote(written)} is not an IPv6 address. Write it without brackets or a prefix length, as in 2001:db8::11.`,
    );
  }
  return parsed.range() === "linkLocal"
    ? refuse(`${parsed.toString()} is link-local. Use a global or unique local address.`)
    : readUnicast(parsed, useReachable, refuse);
});

export const floatingAddress = text((written, refuse) => {
  const parsed = parseAddress(written.trim());
  return parsed?.kind() === "ipv4"
    ? readUnicast(parsed, "Use a spare address on the control-plane nodes' segment.", refuse)
    : refuse(
        `${quote(written)} is not an IPv4 address. Write it without a port or a prefix length, as in 192.0.2.10.`,
      );
});
