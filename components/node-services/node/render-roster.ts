import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import { type JsonObject, type NodeSpec, type Spec, workerNodes } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { runtimeLabels } from "./runtime/render-runtimes.ts";

const controlPlaneRole = "node-role.kubernetes.io/control-plane";

export function renderRoster(spec: Spec, etcdEndpoints: readonly string[]): UnitDefinition {
  // One line a node keeps a diff short, and names the node in it.
  const lines = spec.nodes.map((node) => {
    const labels = { ...labelsOf(node), ...runtimeLabels(spec, node) };
    const wanted = { labels, taints: taintsOf(spec, node) };
    return `  ${JSON.stringify(node.name)}: ${JSON.stringify(wanted)}`;
  });
  return {
    name: "roster",
    driver: "node/roster.sh",
    settings: { MEMBERS: etcdEndpoints.join(",") },
    files: [{ path: `${paths.keelson}/roster.json`, content: `{\n${lines.join(",\n")}\n}` }],
  };
}

function labelsOf({ role, labels }: NodeSpec): JsonObject {
  return role === "control-plane" ? { [controlPlaneRole]: "", ...labels } : labels;
}

/** Control-plane nodes take ordinary pods only while there is no worker. */
export function taintsOf(spec: Spec, { role, taints }: NodeSpec): JsonObject[] {
  const isReserved = role === "control-plane" && workerNodes(spec).length > 0;
  const reservation = { key: controlPlaneRole, value: "", effect: "NoSchedule" };
  const hasIt = taints.some(
    ({ key, effect }) => key === controlPlaneRole && effect === "NoSchedule",
  );
  return [...(isReserved && !hasIt ? [reservation] : []), ...taints].map(({ value, ...rest }) =>
    value === "" ? rest : { ...rest, value },
  );
}
