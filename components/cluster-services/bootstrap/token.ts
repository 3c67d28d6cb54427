import { createHash, createPrivateKey, hkdfSync } from "node:crypto";

export interface Token {
  readonly name: string;
  readonly expiresAt: string;
}

/** Kubernetes allows only digits and lower-case letters in a token. */
function base36(bytes: Buffer, length: number): string {
  return BigInt(`0x${bytes.toString("hex")}`)
    .toString(36)
    .padStart(length, "0")
    .slice(-length);
}

/** The public half of a token. It follows from the spec, so that a preview can name the token's Secret. */
export function tokenId({ name, expiresAt }: Token): string {
  return base36(createHash("sha256").update(`${name} ${expiresAt}`).digest(), 6);
}

/** The secret depends on the expiry, so that a later time does not revive a token that may have leaked. */
export function tokenSecret({ expiresAt }: Token, privateKeyPem: string): string {
  const { d } = createPrivateKey(privateKeyPem).export({ format: "jwk" });
  if (d === undefined) throw new Error("The bootstrap token's source has no private part.");
  const purpose = `keelson bootstrap token ${expiresAt}`;
  return base36(Buffer.from(hkdfSync("sha256", Buffer.from(d, "base64url"), "", purpose, 32)), 16);
}
