import { quote } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import type { LocatedHost } from "./addresses.ts";
import { type Hint, hintsOf } from "./role-names.ts";

interface Choice {
  readonly members: readonly LocatedHost[];
  /** Why these hosts were chosen. Absent if the user chose them. */
  readonly reason?: string;
}

const sizes = [1, 3, 5, 7];

/** `request` is a number of hosts, or their names and addresses. */
export function chooseControlPlane(hosts: readonly LocatedHost[], request?: string): Choice {
  const choice =
    request === undefined ? inferred(hosts) : { members: requested(hosts, request.trim()) };
  const { length } = choice.members;
  if (sizes.includes(length)) return choice;
  const why = choice.reason === undefined ? "" : ` (${choice.reason})`;
  throw new Failure(
    `The control plane would have ${length} hosts${why}, but etcd needs 1, 3, 5 or 7. Name that many with --control-plane.`,
  );
}

function requested(hosts: readonly LocatedHost[], request: string): LocatedHost[] {
  if (/^\d+$/.test(request)) {
    const ranked = candidates(hosts);
    if (Number(request) <= ranked.length) return ranked.slice(0, Number(request));
    throw new Failure(
      `--control-plane asks for ${request} hosts, but the list has ${ranked.length} that it does not call workers. Ask for fewer, or give their names.`,
    );
  }
  const words = request.toLowerCase().match(/[^\s,]+/g) ?? [];
  const members = words.map((word) => {
    const whole = hosts.filter(({ names, address, sshHost }) =>
      [...names, address, sshHost].includes(word),
    );
    const short = hosts.filter(({ names }) => names.some((name) => name.startsWith(`${word}.`)));
    const [host, other] = whole.length > 0 ? whole : short;
    if (host && !other) return host;
    const cause = host ? "fits several hosts" : "is not in the list";
    throw new Failure(`--control-plane: ${quote(word)} ${cause}. Give a host's name or address.`);
  });
  return [...new Set(members)];
}

const fix = "Give the hosts roles in the list, or name the control plane with --control-plane.";
const labelOf = ({ names, address }: LocatedHost): string => names[0] ?? address;
const isMarked = ({ role }: LocatedHost): boolean => role !== undefined && role !== "worker";

function inferred(hosts: readonly LocatedHost[]): Choice {
  const hints = hintsOf(hosts);
  const marked = hosts.filter(isMarked);
  const doubtful = marked.find(
    (host) =>
      host.role === "server" &&
      (hints.get(host) === "worker" || marked.some(({ role }) => role === "control-plane")),
  );
  if (doubtful) {
    throw new Failure(
      `${labelOf(doubtful)} is listed as a server, which may mean a control-plane node or a worker here. Write control-plane or worker instead, or use --control-plane.`,
    );
  }
  if (marked.length > 0) return { members: marked, reason: "as the list says" };

  const withoutRole = hosts.filter(({ role }) => role === undefined);
  const called = (...wanted: (Hint | undefined)[]): LocatedHost[] =>
    withoutRole.filter((host) => wanted.includes(hints.get(host)));
  const [unclear] = called("unclear");
  if (unclear) {
    throw new Failure(`${labelOf(unclear)} is called both worker and control plane. ${fix}`);
  }
  const [named, servers, nodes] = [called("control-plane"), called("server"), called("node")];
  if (named.length > 0) return { members: named, reason: "by their names" };
  // Where every host is a server-N, the word tells nothing.
  if (servers.length > 0 && servers.length < hosts.length - called("other").length) {
    return { members: servers, reason: "by their names" };
  }
  const plain = called(undefined, "server");
  const [first] = called(undefined, "server", "node");
  if (first && nodes.includes(first) && plain[0]) {
    throw new Failure(
      `${labelOf(first)} may be a worker, and nothing says that ${labelOf(plain[0])} is the control plane. ${fix}`,
    );
  }
  const members = [plain, nodes, called("other")].find(({ length }) => length > 0);
  if (!members) {
    throw new Failure(
      `The list calls every host a worker, so there is no control plane. ${fix} In an inventory, fill the group kube_control_plane.`,
    );
  }
  return {
    members: members.slice(0, members.length >= 3 ? 3 : 1),
    reason: "the first in the list",
  };
}

/** Hosts with a control-plane role come first, then hosts with such a name. Workers are left out. */
function candidates(hosts: readonly LocatedHost[]): LocatedHost[] {
  const hints = hintsOf(hosts);
  const order: (Hint | undefined)[] = ["control-plane", "server", undefined, "node", "other"];
  // Beside master-1, node-1 is a worker.
  const hasNamed = [...hints.values()].some(
    (hint) => hint === "control-plane" || hint === "server",
  );
  const withoutRole = order
    .filter((hint) => hint !== "node" || !hasNamed)
    .flatMap((hint) => hosts.filter((host) => !host.role && hints.get(host) === hint));
  const marked = hosts.filter(
    (host) => isMarked(host) && !(host.role === "server" && hints.get(host) === "worker"),
  );
  return [...marked, ...withoutRole];
}
