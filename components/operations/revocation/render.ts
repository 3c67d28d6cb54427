// The list from which a control-plane host builds its API server's first authorizers and etcd's CRLs.
import { X509Certificate } from "node:crypto";
import { renderFileSet } from "../../engine/unit/file-set.ts";
import { compareText, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { type Certificate, type Holder, type Ledger, nodeOf, type Revoked } from "./ledger.ts";

/** Its times are in seconds. */
export interface List {
  readonly names: readonly { name: string; since: number; until: number; accepted: string[] }[];
  readonly strangers:
    { since: number; until: number; known: string[]; knownPrefixes: string[] } | undefined;
  readonly clientSerials: readonly string[];
  readonly peerSerials: readonly string[];
  readonly usersRevokedAt: string | undefined;
}

export const listPath = `${paths.keelson}/revocations.json`;

/** Files among these Units' credentials, which change with each revocation under their CA. */
export const restartMarks = [
  {
    unit: "kube-apiserver",
    path: `${paths.apiServerConfig}/last-revocation`,
    authority: "cluster",
  },
  { unit: "etcd", path: `${paths.etcdPki}/last-revocation`, authority: "etcd" },
] as const;

export const seconds = (time: string): number => Math.ceil(Date.parse(time) / 1000);
const distinct = (texts: string[]): string[] => [...new Set(texts)].sort(compareText);

/** What Kubernetes puts into a certificate's credential ID. */
export const digestOf = ({ pem }: Pick<Certificate, "pem">): string =>
  new X509Certificate(pem).fingerprint256.replaceAll(":", "").toLowerCase();

export function renderRevocations(spec: Spec, ledger: Ledger): string {
  const content = JSON.stringify(listOf(spec, ledger), undefined, 2);
  return renderFileSet([{ path: listPath, content, effect: "none" }]);
}

export function listOf(spec: Spec, ledger: Ledger): List {
  const { recovery, restarts } = ledger;
  // An entry that comes back before its removal has ended still has its certificate.
  const held = new Set(certificatesOf(holdersOf(ledger, "etcd")).map(({ pem }) => pem));
  return {
    names: revokedNames(ledger),
    strangers: recovery && {
      since: seconds(recovery.since),
      until: seconds(recovery.until),
      known: distinct(holdersOf(ledger, "cluster").map(({ commonName }) => commonName)),
      knownPrefixes: [
        "keelson:",
        ...(Object.keys(spec.bootstrapTokens).length > 0 ? ["system:node:"] : []),
      ],
    },
    clientSerials: serialsOf(ledger, "client", held),
    peerSerials: serialsOf(ledger, "peer", held),
    usersRevokedAt: restarts.cluster,
  };
}

function holdersOf({ holders }: Ledger, authority: Holder["authority"]): Holder[] {
  return Object.values(holders).filter((holder) => holder.authority === authority);
}

/**
 * A name is refused, with exceptions. A list of bad credential IDs would not do: earlier certificates
 * are unknown, and the ID covers the signature, which has more than one valid form.
 */
function revokedNames(ledger: Ledger): List["names"] {
  const holders = Map.groupBy(holdersOf(ledger, "cluster"), ({ commonName }) => commonName);
  const revoked = ledger.revoked.filter(({ authority }) => authority === "cluster");
  return [...Map.groupBy(revoked, ({ commonName }) => commonName)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, all]) => {
      const since = Math.max(...all.map((each) => seconds(each.since)));
      const latest = all.filter((each) => seconds(each.since) === since);
      return {
        name,
        since,
        until: Math.max(...all.map(({ until }) => seconds(until))),
        accepted: distinct([
          ...certificatesOf(holders.get(name) ?? []).map(digestOf),
          ...latest.flatMap(({ accepted = [] }) => accepted),
        ]),
      };
    });
}

const certificatesOf = (all: readonly Pick<Holder, "certificates">[]): Certificate[] =>
  all.flatMap(({ certificates = [] }) => certificates);

/** The serial numbers that etcd refuses, without those of the `held` certificates. */
export function serialsOf(
  { revoked }: Ledger,
  use: "client" | "peer",
  held: ReadonlySet<string> = new Set(),
): string[] {
  // A member that is removed must talk to its peers until its teardown, which comes last.
  const isWanted = ({ entry, reason }: Revoked): boolean =>
    use === "client" || !nodeOf(entry) || reason === "lost";
  const gone = certificatesOf(revoked.filter(isWanted)).filter(({ pem }) => !held.has(pem));
  return distinct([
    ...gone.map(({ pem }) => new X509Certificate(pem).serialNumber),
    ...revoked.flatMap(({ serials }) => serials?.[use] ?? []),
  ]);
}
