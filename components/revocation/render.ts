// The list from which a control-plane host builds its API server's first authorizers and etcd's CRLs.
import { X509Certificate } from "node:crypto";
import { renderBundle } from "../host/bundle.ts";
import { paths } from "../host/paths.ts";
import { compareText, type Spec } from "../spec/index.ts";
import { type Certificate, type Holder, type Ledger, nodeOf, type Revoked } from "./ledger.ts";

const seconds = (time: string): number => Math.ceil(Date.parse(time) / 1000);
const distinct = (texts: string[]): string[] => [...new Set(texts)].sort(compareText);

/** What Kubernetes puts into a certificate's credential ID. */
const digestOf = ({ pem }: Certificate): string =>
  new X509Certificate(pem).fingerprint256.replaceAll(":", "").toLowerCase();

export function renderRevocations(spec: Spec, ledger: Ledger): string {
  const { recovery, restarts } = ledger;
  const list = {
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
    clientSerials: revokedSerials(ledger, () => true),
    // A member that is removed must talk to its peers until its teardown, which comes last.
    peerSerials: revokedSerials(ledger, ({ entry, reason }) => !nodeOf(entry) || reason === "lost"),
    usersRevokedAt: restarts.cluster,
  };
  const content = JSON.stringify(list, undefined, 2);
  return renderBundle([{ path: `${paths.keelson}/revocations.json`, content, effect: "none" }]);
}

function holdersOf({ holders }: Ledger, authority: Holder["authority"]): Holder[] {
  return Object.values(holders).filter((holder) => holder.authority === authority);
}

/**
 * A name is refused, with exceptions. A list of bad credential IDs would not do: earlier certificates
 * are unknown, and the ID covers the signature, which has more than one valid form.
 */
function revokedNames(ledger: Ledger): object[] {
  const holders = Map.groupBy(holdersOf(ledger, "cluster"), ({ commonName }) => commonName);
  const revoked = ledger.revoked.filter(({ authority }) => authority === "cluster");
  return [...Map.groupBy(revoked, ({ commonName }) => commonName)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, all]) => ({
      name,
      since: Math.max(...all.map(({ since }) => seconds(since))),
      until: Math.max(...all.map(({ until }) => seconds(until))),
      accepted: distinct(certificatesOf(holders.get(name) ?? []).map(digestOf)),
    }));
}

const certificatesOf = (all: readonly Pick<Holder, "certificates">[]): Certificate[] =>
  all.flatMap(({ certificates = [] }) => certificates);

/** An entry that comes back before its removal has ended still has its certificate. */
function revokedSerials(ledger: Ledger, isWanted: (revoked: Revoked) => boolean): string[] {
  const held = new Set(certificatesOf(holdersOf(ledger, "etcd")).map(({ pem }) => pem));
  const gone = certificatesOf(ledger.revoked.filter(isWanted)).filter(({ pem }) => !held.has(pem));
  return distinct(gone.map(({ pem }) => new X509Certificate(pem).serialNumber));
}
