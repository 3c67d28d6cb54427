import { awaitOutput } from "../engine/pulumi/internals.ts";
import { authorityKeys, type RotatingKey } from "../spec/index.ts";
import { type AuthorityName, type KeyPairName, keyPairs } from "./catalog.ts";
import type { Keyring } from "./distribution.ts";
import { deriveEncryptionKey } from "./encryption-key.ts";
import type { KeyPair } from "./issue.ts";
import { publicFingerprint, secretFingerprint, type StateKey } from "./trusted-keys.ts";

/** Every generation that the stack file trusts, for the comparison with the hosts. */
export function stateKeysOf(keys: Pick<Keyring, "authorities" | "keyPairs">): Promise<StateKey[]> {
  const authorities = Object.entries(keys.authorities).flatMap(([name, { trusted }]) =>
    [...trusted].map(([generation, { key }]) =>
      stateKey(authorityKeys[name as AuthorityName], generation, key),
    ),
  );
  const bare = Object.entries(keys.keyPairs).flatMap(([name, { trusted }]) =>
    [...trusted].map(([generation, key]) =>
      stateKey(keyPairs[name as KeyPairName], generation, key),
    ),
  );
  return Promise.all([...authorities, ...bare]);
}

async function stateKey(key: RotatingKey, generation: number, pair: KeyPair): Promise<StateKey> {
  const fingerprint =
    key === "encryptionKey"
      ? pair.privateKeyPem.apply((pem) => secretFingerprint(deriveEncryptionKey(pem)))
      : pair.publicKeyPem.apply(publicFingerprint);
  return { key, generation, fingerprint: await awaitOutput(fingerprint) };
}
