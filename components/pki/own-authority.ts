// What can be decided about a user's own CA, given the time and what the stack remembers.
import { createHash, type X509Certificate } from "node:crypto";
import {
  authorityKeys,
  certificatesIn,
  howToSetKey,
  type Problem,
  problemAt,
  type Spec,
} from "../spec/index.ts";
import type { AuthorityName } from "./catalog.ts";

export interface OwnAuthority {
  /** The only certificate that is trusted: trusting its root would admit its siblings' clients. */
  readonly signer: X509Certificate;
  /** The signer and its issuers. */
  readonly chain: string;
  /** Empty if the stack has none. */
  readonly privateKey: string;
}

const generated = "made by Keelson";

export function ownAuthorityOf({ pki }: Spec, name: AuthorityName): OwnAuthority | undefined {
  const { certificate: chain = "", privateKey = "" } = pki[authorityKeys[name]] ?? {};
  const [signer] = certificatesIn(chain);
  return signer && { signer, chain, privateKey };
}

/**
 * Stored in the state, so it must never change for a given CA. It covers only the subject and the
 * key, since a certificate that keeps both verifies the same leaves.
 */
export function identityOf(own: OwnAuthority | undefined): string {
  if (!own) return generated;
  const { subject, publicKey } = own.signer;
  const key = publicKey.export({ type: "spki", format: "der" });
  const fingerprint = createHash("sha256").update(key).digest("hex");
  return `${subject.replaceAll("\n", ", ")} with the key ${fingerprint}`;
}

export function changeOf(name: AuthorityName, first: string, current: string): Problem[] {
  if (first === current) return [];
  const path = ["pki", authorityKeys[name]];
  const fix = first === generated ? `Remove ${path.join(".")}` : "Put that CA back";
  return [
    problemAt(
      path,
      `this stack's CA is the one ${first === generated ? first : `named ${first}`}, and its nodes would trust no other. ${fix}. To start over with another CA, run pulumi destroy first.`,
    ),
  ];
}

const renewIt = "Have the CA's certificate issued again with the same subject and key.";

export function* obstaclesTo(spec: Spec, name: AuthorityName, now: Date): Generator<Problem> {
  const own = ownAuthorityOf(spec, name);
  if (!own) return;
  const key = authorityKeys[name];
  const { validFromDate: start, validToDate: end } = own.signer;
  if (!own.privateKey) yield problemAt(["pki", key, "privateKey"], `is empty. ${howToSetKey(key)}`);
  if (end <= now) {
    yield problemAt(["pki", key, "certificate"], `expired at ${end.toISOString()}. ${renewIt}`);
  }
  if (start > now) {
    yield problemAt(
      ["pki", key, "certificate"],
      `is not valid until ${start.toISOString()}. Wait, or check this machine's clock.`,
    );
  }
}

export function* warningsAbout(spec: Spec, name: AuthorityName, now: Date): Generator<Problem> {
  const end = ownAuthorityOf(spec, name)?.signer.validToDate;
  if (end && end.getTime() < now.getTime() + spec.pki.leafValidityHours * 3_600_000) {
    yield problemAt(
      ["pki", authorityKeys[name], "certificate"],
      `expires at ${end.toISOString()}, within pki.leafValidity, and all that it signed stops working then. ${renewIt}`,
    );
  }
}
