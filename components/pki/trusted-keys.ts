// A state from before a rotation lacks the new key, and Pulumi would make another of that generation.
import { createHash, createPublicKey, type KeyObject, X509Certificate } from "node:crypto";
import { stepIn } from "../cluster/rotation-stages.ts";
import type { FactsByNode } from "../engine/survey/facts.ts";
import { generationsOf, type Problem, problemAt, type RotatingKey } from "../spec/index.ts";

/** One generation of a key, as the state has it. */
export interface StateKey {
  readonly key: RotatingKey;
  readonly generation: number;
  /** Undefined in a preview, if the key is yet to be made. */
  readonly fingerprint: string | undefined;
}

export const secretFingerprint = (secret: string | Buffer): string =>
  createHash("sha256").update(secret).digest("hex");

const fingerprintOf = (key: KeyObject): string =>
  secretFingerprint(key.export({ type: "spki", format: "der" }));

export const publicFingerprint = (pem: string): string => fingerprintOf(createPublicKey(pem));

/** `text` comes from survey.sh: hashes, or PEM without its line breaks. */
function fingerprintsIn(key: RotatingKey, text: string): string[] {
  if (key === "encryptionKey") return text.match(/[\da-f]{64}/g) ?? [];
  return [...text.matchAll(/BEGIN (CERTIFICATE|PUBLIC KEY)-----([^-]+)/g)].flatMap(
    ([, kind, body = ""]) => {
      const der = Buffer.from(body, "base64");
      try {
        return kind === "CERTIFICATE"
          ? fingerprintOf(new X509Certificate(der).publicKey)
          : secretFingerprint(der);
      } catch {
        // A damaged file says nothing about the state, and the run must be free to repair it.
        return [];
      }
    },
  );
}

/** The first host that has this generation of the key, but another than the state. */
function hostWithOtherKey(facts: FactsByNode, wanted: StateKey): string | undefined {
  const { key, generation, fingerprint = "" } = wanted;
  for (const [node, { trustedKeys = [], units }] of facts) {
    for (const [unit, , text] of trustedKeys.filter(([, name]) => name === key)) {
      const { trusted } = generationsOf(stepIn(units.get(unit)?.rotation ?? "", key));
      // A file lists the generations in the order of `trusted`.
      const held = fingerprintsIn(key, text);
      const own = held.length === trusted.length ? held[trusted.indexOf(generation)] : undefined;
      if (own !== undefined && own !== fingerprint) return `${node} has (${own.slice(0, 16)})`;
    }
  }
  return undefined;
}

export function checkStateKeys(facts: FactsByNode, keys: readonly StateKey[]): Problem[] {
  return keys.flatMap((wanted) => {
    const holder = hostWithOtherKey(facts, wanted);
    if (holder === undefined) return [];
    const message = `this stack's state lacks the key of generation ${wanted.generation} that ${holder}, so it is older than the cluster. Bring back the newest state with pulumi stack import. If that is lost, restore a snapshot into a new stack (docs/restore.md).`;
    return [problemAt(["rotation", wanted.key], message)];
  });
}
