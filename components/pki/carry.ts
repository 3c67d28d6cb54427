// The keys and CAs that snapshots carry. In a stack that began from a snapshot, its keys stand in for
// those that the provider makes. A later generation is the provider's again.
import * as pulumi from "@pulumi/pulumi";
import type { Recovery } from "../cluster/recovery.ts";
import type { Issued, KeyPair } from "./issue.ts";
import { mapValues } from "./map-values.ts";

export type Carrier = Pick<Recovery, "seal" | "sealSetting" | "recovered">;

type Fields<Name extends string> = Record<Name, pulumi.Output<string>>;

export function carry<Name extends string>(
  carrier: Carrier | undefined,
  item: string,
  made: Fields<Name>,
  isUsable: (recovered: Record<Name, string>) => boolean = () => true,
): Fields<Name> {
  if (carrier === undefined) return made;
  const recovered = carrier.recovered(item).then((text) => {
    const fields = text === undefined ? undefined : (JSON.parse(text) as Record<Name, string>);
    return fields && isUsable(fields) ? fields : undefined;
  });
  // Each field stays as secret as the provider's.
  const chosen = mapValues(made, (own, name) =>
    pulumi.all([recovered.then((fields) => fields?.[name]), own]).apply(([was, own]) => was ?? own),
  );
  carrier.seal(item, pulumi.jsonStringify(chosen));
  return chosen;
}

export function carryKey(carrier: Carrier | undefined, item: string, made: KeyPair): KeyPair {
  const { privateKeyPem, publicKeyPem } = made;
  return carry(carrier, `${item}-key`, { privateKeyPem, publicKeyPem });
}

/** `made` is for the same key, so it succeeds a recovered certificate that has expired. */
export function carryCertificate(
  carrier: Carrier | undefined,
  item: string,
  { certPem, validityStartTime, validityEndTime }: Issued["certificate"],
): Issued["certificate"] {
  return carry(
    carrier,
    `${item}-certificate`,
    { certPem, validityStartTime, validityEndTime },
    (recovered) => Date.parse(recovered.validityEndTime) > Date.now(),
  );
}
