import { X509Certificate } from "node:crypto";
import { unwrapSecrets } from "../../engine/pulumi/internals.ts";
import { readStackState, type StoredResource } from "../../engine/pulumi/stack-state.ts";
import { emptyLedger, type Holder, type Ledger, type Present, revoke } from "./ledger.ts";

interface SignedCertificate {
  readonly certPem: string;
  readonly caCertPem: string;
  readonly allowedUses: readonly string[];
  readonly validityPeriodHours: number;
  readonly validityEndTime: string;
}

export const ledgerName = (cluster: string): string => `${cluster}/revocations`;

/** What the last run wrote, if any did. */
export async function readLedger(cluster: string): Promise<Ledger | undefined> {
  const ending = `keelson:index:Revocation$pulumi:index:Stash::${ledgerName(cluster)}`;
  const [stash] = await readStackState((urn) => urn.endsWith(ending));
  return (unwrapSecrets(stash?.outputs) as { input?: Ledger } | undefined)?.input;
}

/** For a state without a ledger: the certificates that it holds, and the nodes that were lost before. */
export async function ledgerOfCertificates(cluster: string, present: Present): Promise<Ledger> {
  const type = "tls:index/locallySignedCert:LocallySignedCert";
  const prefix = `keelson:index:Pki$${type}::${cluster}/`;
  const stored = await readStackState((urn) => urn.includes(prefix));
  const entryOf = ({ urn }: StoredResource): string =>
    urn.slice(urn.indexOf(prefix) + prefix.length);
  const leaves = new Map(
    stored.map((each) => [entryOf(each), unwrapSecrets(each.outputs) as SignedCertificate]),
  );
  const holders = [...leaves]
    .filter(([, { allowedUses }]) => allowedUses.includes("client_auth"))
    .map(([entry, leaf]) => [entry, holderOf(leaf, leaves)] as const);
  const revoked = present.lostNodes
    .filter((node) => leaves.size > 0 && !leaves.has(`${node}/kubelet`))
    .map((node) => {
      const hours = leaves.get("admin")?.validityPeriodHours ?? 0;
      const holder: Holder = { authority: "cluster", commonName: `system:node:${node}`, hours };
      return revoke(`${node}/kubelet`, holder, "lost", present.now);
    });
  return { ...emptyLedger, holders: Object.fromEntries(holders), revoked };
}

function holderOf(leaf: SignedCertificate, all: ReadonlyMap<string, SignedCertificate>): Holder {
  const isSignedLike = (entry: string): boolean => all.get(entry)?.caCertPem === leaf.caCertPem;
  const { subject } = new X509Certificate(leaf.certPem).toLegacyObject();
  const { CN: commonName, O: group } = subject as { CN: string; O?: string };
  const holder = { commonName, group, hours: leaf.validityPeriodHours };
  if (isSignedLike("apiserver-etcd-client")) {
    const certificates = [{ pem: leaf.certPem, end: leaf.validityEndTime }];
    return { authority: "etcd", ...holder, certificates };
  }
  return { authority: isSignedLike("front-proxy-client") ? "front-proxy" : "cluster", ...holder };
}
