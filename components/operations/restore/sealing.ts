// The text that snapshots carry: JSON, encrypted and armored by age.
import type * as Age from "age-encryption";
import { type Problem, recoveryKeysIn } from "../../spec/index.ts";

export type Items = Readonly<Record<string, string>>;

export interface Opened {
  readonly items: Items;
  /** In RFC 3339. A snapshot's file can still hold earlier texts. */
  readonly sealedAt: string;
}

// A static import of age would slow down the stacks that have no recovery key.
const loadAge = (): Promise<typeof Age> => import("age-encryption");

/** Replaces age's own message, which would quote the key. */
export async function checkRecoveryKey(recoveryKey: string): Promise<Problem[]> {
  const { identityToRecipient } = await loadAge();
  const message = "has a wrong checksum, so it was mistyped or cut. Copy it again.";
  return Promise.all(recoveryKeysIn(recoveryKey).map(identityToRecipient)).then(
    () => [],
    () => [{ path: "backup.recoveryKey", message }],
  );
}

export async function seal(items: Items, recoveryKey: string, now: Date): Promise<string> {
  const { armor, Encrypter, identityToRecipient } = await loadAge();
  const encrypter = new Encrypter();
  encrypter.addRecipient(await identityToRecipient(recoveryKeysIn(recoveryKey)[0] ?? ""));
  const opened: Opened = { sealedAt: now.toISOString(), items };
  return armor.encode(await encrypter.encrypt(JSON.stringify(opened)));
}

/** The newest of the texts that the key opens. */
export async function openNewest(
  texts: readonly string[],
  recoveryKey: string,
): Promise<Opened | undefined> {
  const { armor, Decrypter } = await loadAge();
  const decrypter = new Decrypter();
  for (const key of recoveryKeysIn(recoveryKey)) decrypter.addIdentity(key);
  const results = await Promise.allSettled(
    texts.map(
      async (text) => JSON.parse(await decrypter.decrypt(armor.decode(text), "text")) as Opened,
    ),
  );
  return results
    .flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))
    .sort((a, b) => Date.parse(b.sealedAt) - Date.parse(a.sealedAt))[0];
}

export const wrongRecoveryKey: Problem = {
  path: "backup.recoveryKey",
  message:
    "does not open the keys in this snapshot. Set the key that the cluster had when the snapshot was taken, or use a snapshot of this key's cluster.",
};
