import { createHash, createPrivateKey, createPublicKey, hkdfSync } from "node:crypto";

/** After a step back a generation is made anew, and a snapshot must tell the two apart. */
export function encryptionKeyName(generation: number, publicKeyPem: string): string {
  if (generation === 1) return "g1";
  const key = createPublicKey(publicKeyPem).export({ type: "spki", format: "der" });
  return `g${generation}-${createHash("sha256").update(key).digest("hex").slice(0, 8)}`;
}

/** Derived from the key's number, not its PEM text, whose layout a new plugin could change. */
export function deriveEncryptionKey(privateKeyPem: string): string {
  const { d } = createPrivateKey(privateKeyPem).export({ format: "jwk" });
  if (d === undefined) throw new Error("The encryption key's source has no private part.");
  const key = hkdfSync("sha256", Buffer.from(d, "base64url"), "", "keelson secrets at rest", 32);
  return Buffer.from(key).toString("base64");
}
