import { plural } from "../text.ts";
import { table } from "./layout.ts";
import type { NodeStatus } from "./status.ts";

const maxRows = 20;
const maxIdenticalRows = 5;

/** In a large cluster, nodes that are alike share a row, so that the odd ones stand out. */
export function renderNodes(nodes: readonly NodeStatus[]): string {
  const groups = Map.groupBy(nodes, (node) =>
    nodes.length <= maxRows || node.role === "control-plane" ? node.name : cellsOf(node).join(),
  );
  const rows = [...groups.values()].flatMap((group) => {
    const [first] = group;
    return first && group.length > maxIdenticalRows
      ? [[`(${plural(group.length, "node")})`, ...cellsOf(first), restartsOf(group)]]
      : group.map((node) => [node.name, ...cellsOf(node), restartsOf([node])]);
  });
  return table([["NODE", "ROLE", "HOST", "STATE", "KUBELET", "CONTAINERD", "RESTARTS"], ...rows]);
}

function cellsOf({ role, host, ready, cordoned, versions }: NodeStatus): string[] {
  const state = ready === null ? "-" : ready ? "Ready" : "NotReady";
  const { kubelet = "-", containerd = "-" } = versions;
  return [role, host ?? "-", cordoned ? `${state},cordoned` : state, kubelet, containerd];
}

function restartsOf(nodes: readonly NodeStatus[]): string {
  if (nodes.every(({ restarts }) => restarts === null)) return "-";
  const all = nodes.flatMap(({ restarts }) => restarts ?? []);
  return String(all.reduce((sum, { count }) => sum + count, 0));
}
