import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { code, count, names } from "./markup.ts";
import type { Step } from "./preview.ts";

export interface Certificate {
  readonly name: string;
  /** `renewed`: only its dates change. `reissued`: its names, issuer, key or lifetime do. */
  readonly change: "new" | "renewed" | "reissued";
  readonly isAuthority: boolean;
}

/** An update, as of the renewal window, signs nothing. */
export function certificatesOf(steps: readonly Step[]): Certificate[] {
  return steps
    .filter(({ isOurs, type }) => isOurs && /^tls:.*SignedCert$/.test(type))
    .filter(({ op }) => op === "create" || op === "replace")
    .map((step) => ({
      name: step.name.replace(/^[^/]*\//, ""),
      change: step.op === "create" ? "new" : isRenewal(step) ? "renewed" : "reissued",
      isAuthority: step.after.isCaCertificate === true,
    }));
}

function isRenewal({ before, after }: Step): boolean {
  // Raising the window is one way to bring a renewal on.
  const signed = (inputs: Step["after"]): object => ({ ...inputs, earlyRenewalHours: 0 });
  return isDeepStrictEqual(signed(before), signed(after));
}

/** Access that ends with this run. */
export interface Revocation {
  readonly kind: "user" | "certificate" | "node";
  readonly name: string;
  /** `changed`: its group, name or authority does, so only its earlier certificates are refused. */
  readonly reason: "removed" | "changed" | "lost";
  /** A control-plane host also held keys that only a rotation takes back. */
  readonly heldAuthority: boolean;
}

const ledger = z.object({
  revoked: z.array(
    z.object({
      entry: z.string(),
      since: z.string(),
      reason: z.enum(["removed", "changed", "lost"]),
    }),
  ),
});

export function revocationsOf(steps: readonly Step[]): Revocation[] {
  const revokedIn = ({ input }: Step["after"]): z.output<typeof ledger>["revoked"] =>
    ledger.safeParse(input).data?.revoked ?? [];
  return steps
    .filter(({ isOurs, type }) => isOurs && type === "pulumi:index:Stash")
    .filter(({ name }) => name.endsWith("/revocations"))
    .flatMap(({ before, after }) => {
      const known = new Set(revokedIn(before).map(({ entry, since }) => `${since} ${entry}`));
      const added = revokedIn(after).filter(({ entry, since }) => !known.has(`${since} ${entry}`));
      const entries = new Set(added.map(({ entry }) => entry));
      return added.flatMap(({ entry, reason }): Revocation[] => {
        const [, prefix, listed, node] =
          /^(?:(user|certificate):(.+)|(.+)\/kubelet)$/.exec(entry) ?? [];
        if (node !== undefined) {
          return [{ kind: "node", name: node, reason, heldAuthority: entries.has(`${node}/etcd`) }];
        }
        const kind = prefix === "user" ? "user" : "certificate";
        return listed === undefined ? [] : [{ kind, name: listed, reason, heldAuthority: false }];
      });
    });
}

export function revocationLines(revocations: readonly Revocation[]): string[] {
  const texts = {
    removed: "refused from now on",
    lost: "lost, and refused from now on",
    changed: "earlier certificates are refused, so hand out the new one",
  };
  const groups = Map.groupBy(revocations, ({ kind, reason }) => `${kind} ${reason}`);
  const holders = revocations.filter(({ heldAuthority }) => heldAuthority).map(({ name }) => name);
  return [
    ...[...groups.values()].flatMap((same) =>
      same.slice(0, 1).map(({ kind, reason }) => {
        const all = names(
          same.map(({ name }) => name),
          code,
          Infinity,
        );
        return `${count(same.length, kind)}, ${all}: ${texts[reason]}`;
      }),
    ),
    ...(holders.length > 0
      ? [`${names(holders)} also held the CA's key, which **only a rotation takes back**`]
      : []),
  ];
}
