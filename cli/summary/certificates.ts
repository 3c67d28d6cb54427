import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { plural } from "../text.ts";
import { allNames, names } from "./markup.ts";
import { ownSteps, type Step } from "./preview.ts";

export interface Certificate {
  readonly name: string;
  /** `renewed`: only the dates change. `reissued`: the names, issuer, key or lifetime change. */
  readonly change: "new" | "renewed" | "reissued";
  readonly isAuthority: boolean;
}

/** Updates are left out: one that changes the renewal window signs no certificate. */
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
  // A longer renewal window triggers a renewal, so the window is not compared.
  const signed = (inputs: Step["after"]): object => ({ ...inputs, earlyRenewalHours: 0 });
  return isDeepStrictEqual(signed(before), signed(after));
}

/** Access that ends with this run. */
export interface Revocation {
  readonly kind: "user" | "certificate" | "node";
  readonly name: string;
  /** `changed`: the group, name or CA changes, so only earlier certificates are refused. */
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
  return ownSteps(steps, "/revocations")
    .filter(({ type }) => type === "pulumi:index:Stash")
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
        const all = allNames(same.map(({ name }) => name));
        return `${plural(same.length, kind)}, ${all}: ${texts[reason]}`;
      }),
    ),
    ...(holders.length > 0
      ? [`${names(holders)} also held the CA's key, which **only a rotation takes back**`]
      : []),
  ];
}
