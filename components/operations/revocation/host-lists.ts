// The hosts know more than a state that is an older copy, or that lost its ledger in a failed destroy.
import { X509Certificate } from "node:crypto";
import type { FactsByNode } from "../../engine/survey/facts.ts";
import { controlPlaneNodes, type Spec } from "../../spec/index.ts";
import type { Holder, Ledger, Present, Revoked } from "./ledger.ts";
import { digestOf, type List, listOf, listPath, seconds, serialsOf } from "./render.ts";

const timeOf = (inSeconds: number): string => new Date(inSeconds * 1000).toISOString();

/** A list names no entries. */
const fromHosts = { entry: "hosts", reason: "removed" } as const;

/** A list does not say when a serial number's certificate ends. */
const never = "9999-01-01T00:00:00.000Z";

export function listsOnHosts(spec: Spec, facts: FactsByNode): List[] {
  return controlPlaneNodes(spec).flatMap(({ name }) => {
    const text = facts.get(name)?.appliedFiles?.get(listPath);
    return text === undefined ? [] : [JSON.parse(text) as List];
  });
}

/** Adds what a host's list has and the ledger lacks. A list that came from this ledger adds nothing. */
export function withList(spec: Spec, ledger: Ledger, list: List, present: Present): Ledger {
  const now = present.now.toISOString();
  const own = listOf(spec, ledger);
  const ownNames = new Map(own.names.map((each) => [each.name, each]));
  const listed = new Set(Object.values(present.holders).map(clusterNameOf));
  const revokedLater = new Set<string | undefined>();
  const names = list.names.flatMap(({ name, since, until, accepted }): Revoked[] => {
    if (until <= seconds(now)) return [];
    const known = ownNames.get(name) ?? { since: 0, until: 0, accepted: [] as string[] };
    const acceptsMore = since >= known.since && accepted.some((id) => !known.accepted.includes(id));
    if (since <= known.since && until <= known.until && !acceptsMore) return [];
    if (since > known.since) revokedLater.add(name);
    const period = { since: timeOf(since), until: timeOf(until) };
    const revoked = { ...fromHosts, authority: "cluster", commonName: name, ...period } as const;
    if (listed.has(name)) return [{ ...revoked, accepted }];
    // A name that came back and has left the stack file again is revoked anew.
    return [acceptsMore ? { ...revoked, since: now } : revoked];
  });
  // Those of a holder's certificates that outlived the later revocation are in `accepted`.
  const holders = Object.entries(ledger.holders).map(([entry, holder]): [string, Holder] => {
    const isOutdated = holder.authority === "cluster" && revokedLater.has(holder.commonName);
    return [entry, isOutdated ? { ...holder, certificates: [] } : holder];
  });

  const [client = [], peer = []] = (["client", "peer"] as const).map((use) => {
    const known = new Set(serialsOf(ledger, use));
    return list[`${use}Serials`].filter((serial) => !known.has(serial));
  });
  const etcd = { ...fromHosts, authority: "etcd", commonName: "", since: now } as const;
  const serials =
    client.length + peer.length > 0 ? [{ ...etcd, until: never, serials: { client, peer } }] : [];

  const { since = 0, until = 0 } = list.strangers ?? {};
  const isLater = until > seconds(now) && since > (own.strangers?.since ?? 0);
  return {
    ...ledger,
    holders: Object.fromEntries(holders),
    revoked: [...ledger.revoked, ...names, ...serials],
    recovery: isLater ? { since: timeOf(since), until: timeOf(until) } : ledger.recovery,
  };
}

const clusterNameOf = ({ authority, commonName }: Holder): string | undefined =>
  authority === "cluster" ? commonName : undefined;

/** What the hosts have revoked that may concern a holder. */
export function revokedByHosts({ revoked }: Ledger, holder: Holder): Revoked[] {
  return revoked.filter(
    ({ entry, authority, commonName, serials }) =>
      entry === fromHosts.entry &&
      authority === holder.authority &&
      (serials !== undefined || commonName === holder.commonName),
  );
}

/** Whether a certificate that the state holds is among those revoked. */
export function isRevoked(pem: string, revoked: readonly Revoked[]): boolean {
  const { serialNumber, validFrom } = new X509Certificate(pem);
  const latest = Math.max(...revoked.map(({ since }) => seconds(since)));
  const isAccepted = revoked.some(
    ({ since, accepted }) => seconds(since) === latest && accepted?.includes(digestOf({ pem })),
  );
  return revoked.some(({ serials, since }) =>
    serials
      ? [...serials.client, ...serials.peer].includes(serialNumber)
      : !isAccepted && seconds(validFrom) < seconds(since),
  );
}
