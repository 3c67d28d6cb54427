// What a host's name, or a comment beside it, suggests about its role.
import type { ListedHost } from "./listed-host.ts";

export type Hint = "control-plane" | "worker" | "unclear" | "server" | "node" | "other";

/** Long words count anywhere, as in labmaster. Short ones must stand apart: gcp-1 is no cp-1. */
const apart = (words: string): string =>
  `(?:(?<![a-z])|(?<=k[038]s|kube|rke|lab|prod|dev|test))(?:${words})s?(?:node|vm|host)?(?![a-z])`;
const control = new RegExp(
  `(?<!post|web|host)master|control-?plane|controller|${apart("cp|cplane|control|ctrl|ctl|ctlr|mstr")}`,
);
const worker = new RegExp(
  `worker|minion|slave|agent(?!a)|${apart("agent[a-z]?|compute|work|wrk|wrkr|wkr|wk|wn")}|${apart("w")}-?\\d`,
);
const weakHints: [Hint, RegExp][] = [
  ["other", new RegExp(apart("lb|haproxy|loadbalancer|bastion|jump|nfs|nas|storage|gpu|etcd"))],
  ["server", new RegExp(`^(?!.*(?:web|file|db|mail|app)-).*${apart("server")}`)],
  ["node", /nodes?(?![a-z])|(?<![a-z])node/],
];

function clearHint(text: string): Hint | undefined {
  const [controlAt, workerAt] = [text.search(control), text.search(worker)];
  if (workerAt < 0) return controlAt < 0 ? undefined : "control-plane";
  // In cp-worker-1, "cp" names the cluster.
  return controlAt < workerAt ? "worker" : "unclear";
}

export function hintsOf(hosts: readonly ListedHost[]): Map<ListedHost, Hint | undefined> {
  const domainOf = (name = ""): string[] => name.split(".").slice(1, -1);
  const shared = domainOf(hosts[0]?.names[0]).filter((label) =>
    hosts.every(({ names }) => domainOf(names[0]).includes(label)),
  );
  const isNamed = hosts.some(
    ({ names }) => clearHint(names[0]?.split(".")[0] ?? "") === "control-plane",
  );
  // Beside pinode1, "pi" names the cluster, so picp1 is cp1.
  const prefix = hosts
    .map(({ names: [name = ""] }) => /^([a-z\d]+?)(?:node|worker|agent)/.exec(name)?.[1])
    .find((found) => found !== undefined);
  const clusterPrefix = new RegExp(`^${prefix ?? ""}(?=cp|c[trl]{2}|control|server)`);
  const shorten = (name: string): string => (name.split(".")[0] ?? "").replace(clusterPrefix, "");
  const hintOf = ({ names, comment = "" }: ListedHost): Hint | undefined => {
    const short = names.map(shorten);
    const domain = domainOf(names[0]).filter((label) => !shared.includes(label));
    const [own, around] = [short.map(clearHint), [comment, ...domain].map(clearHint)];
    if (own.includes("worker")) return "worker";
    if (own.includes("control-plane") && around[0] === "worker") return "unclear";
    // Where names tell the control plane, a comment above it may be above other hosts too.
    const added = around.filter((hint) => !isNamed || hint !== "control-plane");
    const clear = [...own, ...added].find((hint) => hint !== undefined);
    return clear ?? weakHints.find(([, pattern]) => pattern.test(short[0] ?? ""))?.[0];
  };
  return new Map(hosts.map((host) => [host, hintOf(host)]));
}
