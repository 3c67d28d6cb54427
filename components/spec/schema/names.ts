import { parseAddress } from "../addresses.ts";
import { quote } from "../problems.ts";
import { type Refuse, text } from "./fields.ts";

const dnsLabel = /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/;
const qualifiedName = /^[a-z\d]([-\w.]{0,61}[a-z\d])?$/i;

export const nameRule =
  'at most 63 letters, digits, "-", "_" or ".", starting and ending with a letter or digit';

export function isDnsLabel(name: string): boolean {
  return dnsLabel.test(name);
}

export function isDnsName(name: string): boolean {
  return name.length <= 253 && name.split(".").every(isDnsLabel);
}

export function isLabelValue(value: string): boolean {
  return value === "" || qualifiedName.test(value);
}

/** Lower case without the final dot. Digits in the last place mean a mistyped address. */
export function normaliseDomain(written: string): string | undefined {
  const name = written.trim().toLowerCase().replace(/\.$/, "");
  return isDnsName(name) && !/(^|\.)\d+$/.test(name) ? name : undefined;
}

export function normaliseHost(written: string): string | undefined {
  return parseAddress(written.trim())?.toString() ?? normaliseDomain(written);
}

export function readDnsLabel(name: string, refuse: Refuse, what: string, longest = 63): string {
  return isDnsLabel(name) && name.length <= longest
    ? name
    : refuse(`is not ${what}. Use at most ${longest} lower-case letters, digits or "-".`);
}

export const domain = text(
  (value, refuse) =>
    normaliseDomain(value) ??
    refuse(
      `${quote(value)} is not a domain name. Use letters, digits, "-" and ".", as in corp.example.`,
    ),
);

/** What a certificate can serve: a host, a wildcard or an address. */
export const subjectName = text((written, refuse) => {
  const parent = written.startsWith("*.") ? normaliseDomain(written.slice(2)) : undefined;
  if (parent) return `*.${parent}`;
  return (
    normaliseHost(written) ??
    refuse(
      `${quote(written)} is not a host name or an IP address. Give one in each entry, without a scheme or a port.`,
    )
  );
});

export const nodeName = text((name, refuse) =>
  isDnsName(name) && name.length <= 63
    ? name
    : refuse(
        'is not a node name. Use at most 63 lower-case letters, digits, "-" or ".", starting and ending with a letter or digit.',
      ),
);

/** The key of a label or a taint. */
export function readQualifiedKey(key: string, refuse: Refuse): string {
  const slash = key.indexOf("/");
  const prefix = slash < 0 ? undefined : key.slice(0, slash);
  if (!qualifiedName.test(key.slice(slash + 1)) || (prefix !== undefined && !isDnsName(prefix))) {
    return refuse(
      `${quote(key)} is not a valid key. Use ${nameRule}, after an optional lower-case prefix such as example.com/.`,
    );
  }
  return prefix === "keelson.io"
    ? refuse("the prefix keelson.io/ is reserved. Use a prefix of your own.")
    : key;
}
