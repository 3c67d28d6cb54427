import semver from "semver";

export interface UnitFacts {
  /** The digest of the last good bundle. */
  readonly digest: string;
  /** The fingerprint of its credentials, if it has any. */
  readonly fingerprint?: string;
  /** The stages that its credentials belong to, as `rotationText` gives them. */
  readonly rotation?: string;
  /** The digests and fingerprints that were good before. */
  readonly history: readonly string[];
  readonly drift: readonly string[];
  /** Why its health check fails, if it does. */
  readonly ailment: string | undefined;
  /** Why its health check gave no verdict, if it gave none. It is then neither up nor down. */
  readonly unknown?: string | undefined;
}

export interface EtcdMember {
  readonly name?: string;
  readonly address: string;
  /** Unknown if only the host's settings list it. */
  readonly health?: "ready" | "down";
}

/** What survey.sh says about one host. */
export interface Facts {
  readonly os: { readonly name: string; readonly families: readonly string[] };
  readonly architecture: string;
  readonly has: ReadonlySet<string>;
  /** Seconds ahead of the operator's clock. */
  readonly clockOffset: number;
  readonly addresses: readonly string[];
  /** The ranges and addresses that it reaches without a router. */
  readonly segments: readonly string[];
  /** The address at which SSH arrived, after any DNS lookup and NAT. */
  readonly arrival: string;
  readonly nameservers: readonly string[];
  readonly listeners: readonly { protocol: string; port: number; program: string }[];
  readonly foreignFiles: readonly string[];
  readonly foreignServices: readonly string[];
  /** What runs on a containerd that is not Keelson's: "Docker", and each "NAMESPACE/CONTAINER". */
  readonly containerdUsers: readonly string[];
  /** "IDENTITY/NODE", on a host that a stack has claimed. */
  readonly claim: string | undefined;
  readonly settings: ReadonlyMap<string, string>;
  readonly versions: ReadonlyMap<string, string>;
  /** The voters, as this host's member knows them. */
  readonly etcdMembers: readonly EtcdMember[];
  /** The addresses to which its balancer leads. */
  readonly backends: readonly string[];
  /** The `network.mtu` that it last applied, if one was set. */
  readonly podMtu?: number | undefined;
  /** The values of `maintenance.rebootedAt` that it has met. */
  readonly reboots: readonly string[];
  /** The values of `restore.requestedAt` that it has met. */
  readonly restores: readonly string[];
  /** The request for which its member last got a snapshot's data. */
  readonly seededFor: string | undefined;
  /** The file names of its snapshots. */
  readonly snapshots: readonly string[];
  /** Drowsy from the first step of a hibernation until the last. */
  readonly sleep: "awake" | "drowsy" | "asleep";
  /** When its certificates end, by path. */
  readonly expiries: ReadonlyMap<string, Date>;
  /** What its Units have to say, in whole sentences. */
  readonly warnings: readonly string[];
  /** The fingerprints of the credentials that its Units can activate. */
  readonly staged: readonly string[];
  /** The digests of the installers that it holds whole. */
  readonly installers: readonly string[];
  /** The digest of the installer whose scripts it runs. Older scripts do not say. */
  readonly release?: string | undefined;
  /** In KiB, on the fuller of the file systems of /var/lib/keelson and /etc. */
  readonly freeSpace?: number | undefined;
  /** The Units that another run was changing when the survey began. */
  readonly busy: readonly string[];
  /** The nodes that had joined when a control-plane host last applied its roster. */
  readonly rostered: readonly string[];
  /** The version of each Node's kubelet, as the API gave it to a control-plane host. */
  readonly kubelets: ReadonlyMap<string, string>;
  /** The address of each Node, as a control-plane host last saw it. */
  readonly nodes: ReadonlyMap<string, string>;
  /** The text of the last good files that applied-files.sh lists, by path. */
  readonly appliedFiles?: ReadonlyMap<string, string>;
  /** What trusted-keys.sh says of each Unit and each key under `rotation`. */
  readonly trustedKeys?: readonly (readonly [unit: string, key: string, text: string])[];
  readonly units: ReadonlyMap<string, UnitFacts>;
}

export type FactsByNode = ReadonlyMap<string, Facts>;

/** Whether the Unit has shown that it is healthy. */
export function isUp(host: Facts, unit: string): boolean {
  return !isDown(host, unit) && !isUnknown(host, unit);
}

/** Whether the Unit is absent or has failed its check. */
export function isDown({ units }: Facts, unit: string): boolean {
  return !units.has(unit) || units.get(unit)?.ailment !== undefined;
}

export function isUnknown(host: Facts, unit: string): boolean {
  return !isDown(host, unit) && host.units.get(unit)?.unknown !== undefined;
}

/** The names under which a Unit reports its version, where they are not its own. */
const programsOf: Record<string, string[]> = {
  runtime: ["containerd"],
  kubelet: ["kubernetes", "kubelet"],
};

/** Lines that are no facts, such as a login script's greeting, are skipped. */
export function parseFacts(output: string, now: Date): Facts {
  const lines = output.split("\n").map((line) => line.split("\t"));
  const rows = (key: string): [string, string, string][] =>
    lines
      .filter(([marker, name]) => marker?.endsWith("fact") && name === key)
      .map(([, , first = "", second = "", third = ""]) => [first, second, third]);
  const values = (key: string): string[] => rows(key).map(([value]) => value);
  const map = (key: string): Map<string, string> =>
    new Map(rows(key).map(([name, value]) => [name, value]));
  const versions = (key: string): Map<string, string> =>
    new Map([...map(key)].filter(([, version]) => semver.valid(version)));
  // A check that broke off reported no version, and the rules of upgrades must still hold.
  const unreported = [...versions("applied-version")]
    .filter(([unit]) => map("unknown").has(unit))
    .flatMap(([unit, version]) =>
      (programsOf[unit] ?? [unit]).map((name) => [name, version] as const),
    );
  const [osName = "", families = ""] = rows("os")[0] ?? [];
  // With etcd silent, the members that were last applied stand in, so that none leaves unnoticed.
  const applied = values("etcd-peers")
    .flatMap((urls) => [`https://${map("setting").get("NODE_ADDRESS") ?? ""}`, ...urls.split(",")])
    .filter((url) => URL.canParse(url))
    .map((url) => ["-", url, ""] as const);
  const members = rows("etcd-member").length > 0 ? rows("etcd-member") : applied;

  return {
    os: { name: osName, families: families.split(" ") },
    architecture: values("architecture")[0] ?? "",
    has: new Set(values("has")),
    clockOffset: Number(values("clock")[0]) - Math.floor(now.getTime() / 1000),
    addresses: values("address"),
    segments: values("segment"),
    arrival: values("arrival")[0] ?? "",
    nameservers: values("nameserver"),
    listeners: rows("listener").map(([protocol, port, program]) => ({
      protocol,
      port: Number(port),
      program,
    })),
    foreignFiles: values("foreign-file"),
    foreignServices: values("foreign-service"),
    containerdUsers: values("containerd-user"),
    claim: values("claim")[0],
    settings: map("setting"),
    versions: new Map([...unreported, ...versions("version")]),
    etcdMembers: members.map(([name, url, health]) => ({
      ...(name !== "-" && { name }),
      address: new URL(url).hostname,
      ...((health === "ready" || health === "down") && { health }),
    })),
    backends: values("backend"),
    podMtu: Number(values("pod-mtu")[0]) || undefined,
    reboots: values("reboot"),
    restores: values("restored"),
    seededFor: values("seeded")[0],
    snapshots: values("snapshot"),
    sleep:
      (["drowsy", "asleep"] as const).find((each) => values("sleep").includes(each)) ?? "awake",
    expiries: new Map(rows("expiry").map(([path, end]) => [path, new Date(Number(end) * 1000)])),
    warnings: values("warning"),
    staged: values("staged"),
    installers: values("installer"),
    release: values("release").find(Boolean),
    freeSpace: values("free-space")
      .filter((text) => /^\d+$/.test(text))
      .map(Number)[0],
    busy: values("busy"),
    rostered: values("rostered"),
    kubelets: versions("kubelet"),
    nodes: map("node"),
    appliedFiles: new Map(
      rows("applied-file").map(([path, text]) => [
        path,
        text.replaceAll("\x1e", "\n").replaceAll("\x1f", "\t"),
      ]),
    ),
    trustedKeys: rows("trusted-keys"),
    units: new Map(
      rows("unit").map(([name, digest, history]) => [
        name,
        {
          digest,
          fingerprint: map("fingerprint").get(name) || undefined,
          rotation: map("rotation").get(name) || undefined,
          history: history.split(" "),
          drift: rows("drift").flatMap(([unit, what]) => (unit === name ? [what] : [])),
          ailment: map("ailment").get(name),
          unknown: map("unknown").get(name),
        },
      ]),
    ),
  };
}
