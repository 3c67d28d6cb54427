import ipaddr from "ipaddr.js";

const numberOf = (address: string): number =>
  ipaddr.IPv4.parse(address).octets.reduce((sum, octet) => sum * 256 + octet, 0);

/** At most `limit` ranges that hold these IPv4 addresses: the addresses themselves, if they are few. */
export function coveringRanges(addresses: readonly string[], limit: number): string[] {
  const numbers = addresses.map(numberOf).sort((a, b) => a - b);
  for (let size = 1; ; size *= 2) {
    const groups = Map.groupBy(numbers, (number) => Math.floor(number / size));
    if (groups.size <= limit) return [...groups.values()].map(smallestRange);
  }
}

function smallestRange(sorted: number[]): string {
  const [first = 0, last = 0] = [sorted.at(0), sorted.at(-1)];
  const bits = Math.clz32(first ^ last);
  const start = first - (first % 2 ** (32 - bits));
  const address = [24, 16, 8, 0].map((shift) => (start >>> shift) & 255).join(".");
  return bits === 32 ? address : `${address}/${bits}`;
}
