// Moves a snapshot's Secrets from a retired key to the present one, before any API server sees them.
// That happens on this machine, so the retired key goes to no host.
import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import type { EncryptionKey } from "../../cluster/recovery.ts";

interface EncryptionKeys {
  /** The keys that are sealed in the snapshot. */
  readonly sealed: readonly EncryptionKey[];
  /** The stack's keys. The first one encrypts. */
  readonly present: readonly EncryptionKey[];
}

// The API server's format: this prefix, a nonce, and NaCl's box.
const prefixOf = (name: string): string => `k8s:enc:secretbox:v1:${name}:`;
const nonceSize = 24;
const decode = (text: string): Buffer => Buffer.from(text, "base64");

/**
 * `source` has a line "KEY VALUE" for each Secret in etcd, both in base64. `target` gets such a line
 * for each that only a sealed key opens.
 */
export async function reencryptFile(
  source: string,
  target: string,
  { sealed, present }: EncryptionKeys,
): Promise<void> {
  const { secretbox } = await import("@noble/ciphers/salsa.js");
  const [active] = present;
  if (active === undefined) throw new Error("The cluster has no encryption key.");
  const retired = sealed.filter(({ name }) => present.every((key) => key.name !== name));

  async function* reencrypted({ name, secret }: EncryptionKey): AsyncIterable<string> {
    for await (const line of createInterface({ input: createReadStream(source) })) {
      const [key = "", encoded = ""] = line.split(" ");
      const value = decode(encoded);
      const head = value.toString("latin1", 0, 100);
      const old = retired.find((each) => head.startsWith(prefixOf(each.name)));
      if (old === undefined) continue;
      const box = value.subarray(prefixOf(old.name).length);
      const plain = secretbox(decode(old.secret), box.subarray(0, nonceSize)).open(
        box.subarray(nonceSize),
      );
      const nonce = randomBytes(nonceSize);
      const parts = [
        Buffer.from(prefixOf(name)),
        nonce,
        secretbox(decode(secret), nonce).seal(plain),
      ];
      yield `${key} ${Buffer.concat(parts).toString("base64")}\n`;
    }
  }
  await pipeline(reencrypted(active), createWriteStream(target, { mode: 0o600 }));
}
