// The keys and CAs that are sealed into snapshots. A stack that began from a snapshot uses the recovered
// keys in place of those that the tls provider makes. Later generations come from the provider again.
import * as pulumi from "@pulumi/pulumi";
import type { Recovery } from "../cluster/recovery.ts";
import { mapValues } from "../spec/index.ts";
import type { Issued, KeyPair } from "./issue.ts";

export type KeyRecovery = Pick<Recovery, "seal" | "sealSetting" | "recovered">;

type Fields<Name extends string> = Record<Name, pulumi.Output<string>>;

export function recoverable<Name extends string>(
  recovery: KeyRecovery | undefined,
  item: string,
  made: Fields<Name>,
  isUsable: (recovered: Record<Name, string>) => boolean = () => true,
): Fields<Name> {
  if (recovery === undefined) return made;
  const recovered = recovery.recovered(item).then((text) => {
    const fields = text === undefined ? undefined : (JSON.parse(text) as Record<Name, string>);
    return fields && isUsable(fields) ? fields : undefined;
  });
  // Each field stays as secret as the provider's.
  const chosen = mapValues(made, (own, name) =>
    pulumi.all([recovered.then((fields) => fields?.[name]), own]).apply(([was, own]) => was ?? own),
  );
  recovery.seal(item, pulumi.jsonStringify(chosen));
  return chosen;
}

export function recoverableKey(
  recovery: KeyRecovery | undefined,
  item: string,
  made: KeyPair,
): KeyPair {
  const { privateKeyPem, publicKeyPem } = made;
  return recoverable(recovery, `${item}-key`, { privateKeyPem, publicKeyPem });
}

/** The provider's certificate is for the same key, so it replaces a recovered one that has expired. */
export function recoverableCertificate(
  recovery: KeyRecovery | undefined,
  item: string,
  { certPem, validityStartTime, validityEndTime }: Issued["certificate"],
): Issued["certificate"] {
  return recoverable(
    recovery,
    `${item}-certificate`,
    { certPem, validityStartTime, validityEndTime },
    (recovered) => Date.parse(recovered.validityEndTime) > Date.now(),
  );
}
