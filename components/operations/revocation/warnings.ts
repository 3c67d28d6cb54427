import { itemsOf, type Problem, problemAt, quote, type Spec } from "../../spec/index.ts";
import { nodeOf, type Revoked } from "./ledger.ts";

/** What this run's revocations cannot take back. */
export function revocationWarnings(spec: Spec, added: readonly Revoked[]): Problem[] {
  const members = added.flatMap(({ entry, authority }) =>
    authority === "etcd" ? (nodeOf(entry) ?? []) : [],
  );
  const allowed = itemsOf(spec.apiServer.extraArgs["requestheader-allowed-names"]);
  const proxies = added.filter(
    ({ authority, commonName }) => authority === "front-proxy" && allowed.includes(commonName),
  );
  return [
    ...members.map((node) =>
      problemAt(
        ["nodes", node],
        "its own certificates are revoked, but its host also held the cluster's CA and other shared keys, which only a rotation takes back. Unless you know that no copy of its disk is left, rotate every key; see docs/rotation.md.",
      ),
    ),
    ...proxies.map(({ commonName }) =>
      problemAt(
        ["apiServer", "extraArgs", "requestheader-allowed-names"],
        `still lets the old certificate of ${quote(commonName)} speak for any user. Remove that name.`,
      ),
    ),
  ];
}
