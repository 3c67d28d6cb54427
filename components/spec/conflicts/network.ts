import { isWithin, overlaps, parseRange } from "../addresses.ts";
import { asMap, type Check, type Draft, livingNodes, validFields } from "../draft.ts";
import type { Path } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { floatingAddress } from "../schema/ip.ts";
import { ipv6Fields } from "../schema/network.ts";
import { nodeValues } from "./node-values.ts";

export const networkChecks: Check[] = [rangeOverlaps, nodeRanges, floatingAddressIsSpare];

/** The ranges and node addresses of IPv4 or IPv6. */
interface Family {
  readonly section: Path;
  readonly written: Record<string, unknown>;
  readonly valid: { podCidr?: string; nodeMaskSize?: number };
  readonly addressKey: "address" | "ipv6Address";
}

function familiesOf({ written, writtenRanges, network }: Draft): Family[] {
  const { ipv6 } = asMap(written.network);
  return [
    { section: ["network"], written: writtenRanges, valid: network, addressKey: "address" },
    {
      section: ["network", "ipv6"],
      written: asMap(ipv6),
      valid: validFields(ipv6Fields, ipv6),
      addressKey: "ipv6Address",
    },
  ];
}

function rangesIn(section: Path, written: Family["written"]): { key: string; cidr: string }[] {
  return ["podCidr", "serviceCidr"].flatMap((key) => {
    const cidr = written[key];
    return typeof cidr === "string"
      ? [{ key: formatPath([...section, key]), cidr: cidr.trim() }]
      : [];
  });
}

function* rangeOverlaps(draft: Draft): Generator<Problem> {
  for (const { section, written, addressKey } of familiesOf(draft)) {
    const ranges = rangesIn(section, written);
    const [pods, services] = ranges;
    if (pods && services && overlaps(pods.cidr, services.cidr)) {
      const message = `${pods.cidr} overlaps ${services.key}, ${services.cidr}. Move one of the two ranges.`;
      yield { path: pods.key, message };
    }
    for (const { path, value } of nodeValues(draft, addressKey)) {
      for (const { key, cidr } of ranges) {
        if (!value || !isWithin(value, cidr)) continue;
        const fix = "Set that to a range that holds no node.";
        yield problemAt(path, `${value} is inside ${key}, ${cidr}. ${fix}`);
      }
    }
  }
}

function* nodeRanges(draft: Draft): Generator<Problem> {
  const count = livingNodes(draft).length;
  for (const { section, valid } of familiesOf(draft)) {
    const { podCidr = "", nodeMaskSize: mask } = valid;
    const bits = parseRange(podCidr)?.bits;
    if (bits === undefined || mask === undefined) continue;
    const rangeKey = formatPath([...section, "podCidr"]);
    const maskKey = formatPath([...section, "nodeMaskSize"]);
    const available = Math.floor(2 ** (mask - bits));
    if (mask - bits > 16) {
      const message = `/${mask} is more than 16 bits from ${rangeKey}, ${podCidr}, which Kubernetes refuses. Use at most ${bits + 16}, or a smaller podCidr.`;
      yield { path: maskKey, message };
    } else if (available < count) {
      const message = `${podCidr} has a /${mask} for only ${available} of the ${count} nodes. Use a larger range, or raise ${maskKey}.`;
      yield { path: rangeKey, message };
    }
  }
}

function* floatingAddressIsSpare(draft: Draft): Generator<Problem> {
  const { written, writtenRanges } = draft;
  const { floatingAddress: address } = validFields({ floatingAddress }, written.api);
  if (address === undefined) return;
  const refuse = (cause: string): Problem =>
    problemAt(
      ["api", "floatingAddress"],
      `${address} ${cause}. Use a spare address on the control-plane nodes' segment.`,
    );
  const owner = livingNodes(draft).find((node) => node.address === address);
  if (owner) yield refuse(`belongs to ${formatPath([owner.name])}`);
  for (const { key, cidr } of rangesIn(["network"], writtenRanges)) {
    if (isWithin(address, cidr)) yield refuse(`is inside ${key}, ${cidr}`);
  }
}
