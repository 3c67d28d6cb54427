import type { EtcdMember } from "../../cluster/etcd-members.ts";
import type { Facts, Report } from "../../engine/survey/facts.ts";

declare module "../../engine/survey/facts.ts" {
  interface Facts {
    /** The voters, as this host's member knows them. */
    readonly etcdMembers: readonly EtcdMember[];
  }
}

export function etcdFacts(
  { rows, values }: Report,
  { settings }: Facts,
): Pick<Facts, "etcdMembers"> {
  // With etcd silent, the members that were last applied stand in, so that none leaves unnoticed.
  const applied = values("etcd-peers")
    .flatMap((urls) => [`https://${settings.get("NODE_ADDRESS") ?? ""}`, ...urls.split(",")])
    .filter((url) => URL.canParse(url))
    .map((url) => ["-", url, ""] as const);
  const members = rows("etcd-member").length > 0 ? rows("etcd-member") : applied;
  return {
    etcdMembers: members.map(([name, url, health]) => ({
      ...(name !== "-" && { name }),
      address: new URL(url).hostname,
      ...((health === "ready" || health === "down") && { health }),
    })),
  };
}
