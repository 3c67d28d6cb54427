import { createPrivateKey, type X509Certificate } from "node:crypto";
import { asMap, type Check, type Draft, mapAt, validFields } from "../draft.ts";
import type { Path } from "../json.ts";
import { type Problem, problemAt, quote } from "../problems.ts";
import {
  authorityFields,
  authorityKeys,
  certificatesIn,
  howToSetKey,
} from "../schema/pki-authorities.ts";
import { certificateFields } from "../schema/pki-entries.ts";
import { formatHours } from "../schema/pki-lifetime.ts";
import { pkiFields } from "../schema/pki.ts";

export const pkiChecks: Check[] = [renewal, ownAuthorities, namelessServers, reservedIdentities];

interface OwnAuthority {
  readonly key: string;
  readonly signer: X509Certificate;
  readonly chain: X509Certificate[];
}

function* renewal({ written }: Draft): Generator<Problem> {
  const { leafValidity, renewBefore } = validFields(pkiFields, written.pki);
  if (leafValidity && renewBefore && renewBefore >= leafValidity) {
    yield problemAt(
      ["pki", "renewBefore"],
      `${formatHours(renewBefore)} is not shorter than pki.leafValidity, ${formatHours(leafValidity)}, so every run would renew every certificate. Shorten it.`,
    );
  }
}

function* ownAuthorities({ written }: Draft): Generator<Problem> {
  const earlier: OwnAuthority[] = [];
  for (const key of Object.values(authorityKeys)) {
    const section = mapAt(written.pki, key);
    const { certificate = "", privateKey } = validFields(authorityFields, section);
    const chain = certificatesIn(certificate);
    const [signer] = chain;
    if (!signer) continue;

    // To `keelson check`, an encrypted value is there but blank.
    if (!Object.hasOwn(section, "privateKey")) {
      yield problemAt(["pki", key, "privateKey"], `is missing. ${howToSetKey(key)}`);
    } else if (privateKey && !signer.checkPrivateKey(createPrivateKey(privateKey))) {
      yield problemAt(
        ["pki", key, "privateKey"],
        `is not the key of the first certificate in pki.${key}.certificate. Use that CA's key, and put that CA first.`,
      );
    }
    const own = { key, signer, chain };
    const related = earlier.find((other) => isInChainOf(own, other) || isInChainOf(other, own));
    if (related) {
      yield problemAt(
        ["pki", key, "certificate"],
        `shares a key with pki.${related.key}, or one signed the other, so the clients of one would pass as the other's. Use separate CAs; they may have one root.`,
      );
    }
    earlier.push(own);
  }
}

function isInChainOf({ signer: { publicKey } }: OwnAuthority, { chain }: OwnAuthority): boolean {
  return chain.some((link) => link.publicKey.equals(publicKey) || link.verify(publicKey));
}

function* namelessServers({ written }: Draft): Generator<Problem> {
  for (const [name, entry] of Object.entries(mapAt(written.pki, "certificates"))) {
    const { usages, hosts, services } = validFields(certificateFields, entry);
    if (usages?.includes("server") && hosts?.length === 0 && services?.length === 0) {
      yield problemAt(
        ["pki", "certificates", name],
        "is for a server but has no names, so no client would accept it. Add hosts or services.",
      );
    }
  }
}

/** The users that have rights without a binding of the operator's, by the CA that signs for them. */
const ownIdentities: Record<string, RegExp> = {
  ca: /^(system:|keelson:|kube-apiserver-kubelet-client$)/,
  frontProxyCa: /^front-proxy-client$/,
};

function* reservedIdentities({ written }: Draft): Generator<Problem> {
  const { users, certificates } = asMap(written.pki);
  function* check(path: Path, name: string, authority = ""): Generator<Problem> {
    if (!ownIdentities[authority]?.test(name)) return;
    yield problemAt(
      path,
      `${quote(name)} is among the cluster's own identities, whose rights its holder would get. Choose another name.`,
    );
  }
  for (const name of Object.keys(asMap(users))) {
    // The schema has refused a name with a colon.
    if (!name.includes(":")) yield* check(["pki", "users", name], name, "ca");
  }
  for (const [name, entry] of Object.entries(asMap(certificates))) {
    const { usages, authority, commonName = name } = validFields(certificateFields, entry);
    if (usages?.includes("client"))
      yield* check(["pki", "certificates", name], commonName, authority);
  }
}
