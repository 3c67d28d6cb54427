// What people call the roles, in the words of kubeadm, Kubespray, k3s, k0s and RKE.

/** "server" is k3s's control plane, but also just a machine. "both" is a control plane with pods. */
export type ListedRole = "control-plane" | "server" | "both" | "worker" | "etcd";

const control = /^(control(plane|ler)?|master|cp|ctrl|single)s?$/;
const worker = /^(worker|agent|minion|slave|compute|none)s?$/;
const filler = /^(\d+|kube(rnetes)?|k[038]s|rke2?|primary|secondary|first|init|other|only|ha)$/;

/** The role in a table's cell, a group's name or a heading: "Worker node", "controller+worker". */
export function roleIn(text: string): ListedRole | undefined {
  const parts = text
    .toLowerCase()
    .replaceAll("node-role.kubernetes.io/", "")
    .replace(/control[\s_-]plane/g, "controlplane")
    .split(/[,;+/&|]|\band\b/)
    .filter((part) => part.trim() !== "");
  const roles = parts.map(roleInPhrase);
  const role = combine(roles);
  return roles.includes(undefined) && role === "etcd" ? undefined : role;
}

function roleInPhrase(phrase: string): ListedRole | undefined {
  const words = (phrase.match(/[\p{L}\d]+/gu) ?? [])
    .filter((word) => !filler.test(word))
    .map((word) => word.replace(/\d+$/, ""));
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  const known = [control, worker, /^(servers?|nodes?|etcd)$/];
  // A "GPU worker" is a worker, but an "ingress controller" is no control plane.
  const isKnown = words.every((word) => known.some((pattern) => pattern.test(word)));
  if (has(worker)) return isKnown && has(control) ? "both" : "worker";
  if (!isKnown || words.length === 0) return undefined;
  if (has(control)) return "control-plane";
  if (has(/^server/)) return "server";
  return has(/^etcd/) ? "etcd" : "worker";
}

/** The role of a host that is given all of these. */
export function combine(roles: readonly (ListedRole | undefined)[]): ListedRole | undefined {
  const order = ["both", "control-plane", "server", "worker", "etcd"] as const;
  const role = order.find((candidate) => roles.includes(candidate));
  return role !== "worker" && roles.includes("worker") ? "both" : role;
}

const roleWord =
  "(?:(?:control[-_]?plane|master|cp|control(?:ler)?|server|worker|agent|minion)s?(?:[-_]node)?|node|etcd)";
const roleWords = new RegExp(`^${roleWord}(?:[+/]${roleWord})*$`, "i");
const roleList = new RegExp(
  `(?<=[\\s"'])(?<!,\\s+)\\[?${roleWord}(?:, ?${roleWord})+\\]?(?![^\\s"'])`,
  "gi",
);

/** Outside a column of roles, only a bare word is one: master-1 is a name. */
export const roleOf = (word: string): ListedRole | undefined =>
  roleWords.test(word) ? roleIn(word) : undefined;

/** Makes one word of RKE's `controlplane,etcd,worker`. */
export const joinRoles = (line: string): string =>
  line.replace(roleList, (list) => list.replace(/[[\] ]/g, "").replaceAll(",", "+"));
