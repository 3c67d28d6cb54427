// Who holds a client certificate, and whose access was taken away. The state keeps this between runs.

export type AuthorityName = "cluster" | "etcd" | "front-proxy";

export interface Certificate {
  readonly pem: string;
  /** In RFC 3339, as all times here. */
  readonly end: string;
}

export interface Holder {
  readonly authority: AuthorityName;
  readonly commonName: string;
  readonly group?: string | undefined;
  /** The longest lifetime that any of its certificates had. */
  readonly hours: number;
  /** Only where a list names single certificates; see `needsCertificates`. */
  readonly certificates?: readonly Certificate[] | undefined;
}

export interface Revoked {
  /** As the catalog names it: `user:ann`, `certificate:backup`, `worker-1/kubelet`. */
  readonly entry: string;
  readonly authority: AuthorityName;
  readonly commonName: string;
  readonly reason: "removed" | "changed" | "lost";
  readonly since: string;
  /** By then every certificate that it concerns has expired. */
  readonly until: string;
  /** For etcd, which refuses by serial number. */
  readonly certificates?: readonly Certificate[] | undefined;
  /** From a host's list: the digests of the name's certificates that were issued since. */
  readonly accepted?: readonly string[];
  /** From a host's list, which has no more of etcd's certificates than this. */
  readonly serials?: Readonly<Record<"client" | "peer", readonly string[]>>;
}

export interface Ledger {
  /** By entry. */
  readonly holders: Readonly<Record<string, Holder>>;
  readonly revoked: readonly Revoked[];
  /** When an entry or a lost node last had its access taken away. Servers restart for it, which ends open watches. */
  readonly restarts: Readonly<Partial<Record<AuthorityName, string>>>;
  /** Set in a stack that began from a snapshot, which knows nothing of later certificates. */
  readonly recovery?: { readonly since: string; readonly until: string } | undefined;
}

export interface Present {
  readonly holders: Readonly<Record<string, Holder>>;
  readonly lostNodes: readonly string[];
  readonly now: Date;
}

export const emptyLedger: Ledger = { holders: {}, revoked: [], restarts: {} };

/** The certificate API signs for a year, whatever the stack's own lifetimes. */
const minimumHours = 8760;

export const nodeOf = (entry: string): string | undefined => /^([^:/]+)\//.exec(entry)?.[1];
const isListedEntry = (entry: string): boolean => /^(user|certificate):/.test(entry);

function periodFrom(now: Date, hours: number): Pick<Revoked, "since" | "until"> {
  const until = new Date(now.getTime() + Math.max(hours, minimumHours) * 3_600_000);
  return { since: now.toISOString(), until: until.toISOString() };
}

export function revoke(
  entry: string,
  { authority, commonName, hours, certificates }: Holder,
  reason: Revoked["reason"],
  now: Date,
): Revoked {
  const serials = authority === "etcd" ? { certificates } : {};
  return { entry, authority, commonName, reason, ...periodFrom(now, hours), ...serials };
}

const isSame = (one: Holder, other: Holder | undefined): boolean =>
  one.authority === other?.authority &&
  one.commonName === other.commonName &&
  one.group === other.group;

/** Expired revocations are dropped only when a new one is added, so that an unchanged stack has no diff. */
export function nextLedger(previous: Ledger, { holders, lostNodes, now }: Present): Ledger {
  const added = Object.entries(previous.holders).flatMap(([entry, holder]) => {
    if (isSame(holder, holders[entry])) return [];
    const absence = lostNodes.includes(nodeOf(entry) ?? "") ? "lost" : "removed";
    return [revoke(entry, holder, entry in holders ? "changed" : absence, now)];
  });
  const isKept = ({ until }: Pick<Revoked, "until">): boolean =>
    added.length === 0 || Date.parse(until) > now.getTime();
  const continued = Object.entries(holders).map(([entry, holder]): [string, Holder] => {
    const before = previous.holders[entry];
    const isUnchanged = before !== undefined && isSame(before, holder);
    return [
      entry,
      isUnchanged ? { ...before, hours: Math.max(before.hours, holder.hours) } : holder,
    ];
  });
  // No teardown ends a lost node's watches. etcd may have no member to spare, and is left alone.
  const restarts = added
    .filter(({ entry, authority, reason }) =>
      reason === "lost" ? authority === "cluster" : isListedEntry(entry),
    )
    .map(({ authority, since }) => [authority, since] as const);
  return {
    holders: Object.fromEntries(continued),
    revoked: [...previous.revoked.filter(isKept), ...added],
    restarts: { ...previous.restarts, ...Object.fromEntries(restarts) },
    recovery: previous.recovery && isKept(previous.recovery) ? previous.recovery : undefined,
  };
}

/** A snapshot's ledger in a new stack. Every node of the old cluster is lost, whatever names the new one uses. */
export function afterRecovery(sealed: Ledger, { holders, now }: Present): Ledger {
  const belongsToNode = ([entry]: [string, Holder]): boolean => nodeOf(entry) !== undefined;
  const nodes = Object.entries({ ...holders, ...sealed.holders }).filter(belongsToNode);
  const all = [...Object.values(sealed.holders), ...Object.values(holders)];
  return {
    holders: Object.fromEntries(
      Object.entries(sealed.holders).filter((each) => !belongsToNode(each)),
    ),
    revoked: [
      ...sealed.revoked,
      ...nodes.map(([entry, holder]) => revoke(entry, holder, "lost", now)),
    ],
    restarts: sealed.restarts,
    recovery: periodFrom(now, Math.max(...all.map(({ hours }) => hours))),
  };
}

/** etcd knows certificates by serial number. API servers need to be told the good ones of a revoked name. */
export function needsCertificates({ revoked }: Ledger): (holder: Holder) => boolean {
  const names = new Set(
    revoked.filter(({ authority }) => authority === "cluster").map(({ commonName }) => commonName),
  );
  return ({ authority, commonName }) =>
    authority === "etcd" || (authority === "cluster" && names.has(commonName));
}

/** Adds a holder's current certificate. Expired ones are dropped only when a new one is added. */
export function withCertificate(
  earlier: readonly Certificate[],
  current: Certificate,
  now: Date,
): readonly Certificate[] {
  if (earlier.some(({ pem }) => pem === current.pem)) return earlier;
  return [...earlier.filter(({ end }) => Date.parse(end) > now.getTime()), current];
}
